// The tensor cores take over from the multipliers. The operands are first split into narrow parts (see
// tensor/tiles.cuh). A block then computes a 128x128 tile of C, and each of its eight warps 32x64 of that,
// with mma.sync. Limited by every operand passing through registers on its way to the tensor cores.

#include "backends/cuda/matmul_kernels.h"
#include "backends/cuda/tensor/passes.cuh"
#include "backends/cuda/tensor/ptx.cuh"

namespace gpuworth::cuda {
namespace tensor {
namespace {

constexpr unsigned warp_rows = 32;
constexpr unsigned warp_columns = 64;
constexpr size_t max_stage_bytes = sizeof(Stage<BytePlanes>);

/// A warp's products from one stage in shared memory.
template <class Scheme>
struct WarpMma : SynchronousMma {
  using T = typename Scheme::Element;
  using Sums = Accumulator<T, warp_columns>[warp_rows / 16];

  const Stage<Scheme>& stage;
  unsigned top;
  unsigned left;

  __device__ void multiply(Sums& sums, unsigned a_block, unsigned b_block, bool accumulate) const {
    if (!accumulate) combine(sums, sums, [](T& sum, T) { sum = 0; });
#pragma unroll
    for (unsigned k_tile = 0; k_tile < Scheme::k_tiles_per_stage; ++k_tile) {
      const uint4 a[2]{ptx::load_matrices(Operand::a, stage.a[k_tile], top, a_block),
                       ptx::load_matrices(Operand::a, stage.a[k_tile], top + 16, a_block)};
#pragma unroll
      for (unsigned column = 0; column < warp_columns; column += 16) {
        const uint4 b = ptx::load_matrices(Operand::b, stage.b[k_tile], left + column, b_block);
#pragma unroll
        for (unsigned i = 0; i < 2; ++i) ptx::mma<Scheme::mma_type>(sums[i].at + column / 2, a[i], b);
      }
    }
  }

  __device__ static void combine(Sums& sums, const Sums& other, auto operation) {
#pragma unroll
    for (unsigned i = 0; i < 2; ++i) sums[i].combine_with(other[i], operation);
  }
};

template <class Tile, unsigned count>
__device__ void start_tile_copy(Tile (&destination)[count], const Tile* source) {
  for (unsigned offset = threadIdx.x * 16; offset < count * sizeof(Tile); offset += block_size * 16) {
    ptx::start_copy(reinterpret_cast<std::byte*>(destination) + offset,
                    reinterpret_cast<const std::byte*>(source) + offset);
  }
}

/// With two buffers, one loads while the other is multiplied.
template <class Scheme, class T>
__device__ void multiply_work_tile(const Params<T>& params, Stage<Scheme>* buffers, unsigned buffer_count) {
  static_assert(sizeof *buffers <= max_stage_bytes);
  using Mma = WarpMma<Scheme>;
  const WorkTile tile = params.scheduler.get_work_tile(blockIdx.x);
  const KRange range = params.scheduler.get_k_range(tile.slice);
  const unsigned stage_count = blocks_for(range.size(), Stage<Scheme>::depth);
  const unsigned top = threadIdx.x / warp_size / 2 * warp_rows;
  const unsigned left = threadIdx.x / warp_size % 2 * warp_columns;
  const auto get_buffer = [&](unsigned stage) -> Stage<Scheme>& { return buffers[stage % buffer_count]; };
  const auto start_loading = [&](unsigned stage) {
    if (stage >= stage_count) return;
    const unsigned k_tile = range.begin / k_tile_depth + stage * Scheme::k_tiles_per_stage;
    start_tile_copy(get_buffer(stage).a, params.template get_packed_tile<Scheme>(tile.a_tile, k_tile));
    start_tile_copy(get_buffer(stage).b, params.template get_packed_tile<Scheme>(tile.b_tile, k_tile));
    ptx::close_copy_group();
  };

  typename Mma::Sums total{};
  typename Scheme::template Mainloop<Mma> mainloop;
  start_loading(0);
  for (unsigned stage = 0; stage < stage_count; ++stage) {
    ptx::wait_for_copies<0>();
    __syncthreads();
    if (buffer_count > 1) start_loading(stage + 1);
    mainloop.multiply_stage(Mma{{}, get_buffer(stage), top, left}, total);
    if (buffer_count > 1) continue;
    __syncthreads();
    start_loading(stage + 1);
  }
  mainloop.finish_total(total);
  T* const c = params.output + params.scheduler.get_matrix_offset(tile);
#pragma unroll
  for (unsigned i = 0; i < 2; ++i) {
    Scheme::apply_epilogue(params, tile, top + 16 * i, left, total[i]);
    total[i].store(params.scheduler.product, c, tile.top + top + 16 * i, tile.left + left);
  }
}

template <class T>
__global__ void __launch_bounds__(block_size, 1)
    mma_kernel(const __grid_constant__ Params<T> params, unsigned buffer_count) {
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 800
  extern __shared__ __align__(128) std::byte buffers[];
  dispatch_scheme<Packing::both>(params, [&]<class Scheme>(Scheme) {
    multiply_work_tile(params, reinterpret_cast<Stage<Scheme>*>(buffers), buffer_count);
  });
#endif
}

template <class T>
void launch_mma(const Call& call, const Params<T>& params) {
  const unsigned buffer_count = call.gpu.sharedMemPerBlockOptin >= 2 * max_stage_bytes ? 2 : 1;
  const size_t shared_bytes = buffer_count * max_stage_bytes;
  allow_shared_memory(call, mma_kernel<T>, shared_bytes);
  mma_kernel<<<params.scheduler.get_work_tile_count(), block_size, shared_bytes, call.stream>>>(params, buffer_count);
}

}  // namespace
}  // namespace tensor

void matmul_by_mma(Call& call, size_t slices) {
  call.kernel_variant = "tensor cores, mma.sync";
  tensor::run_pipeline(call, tensor::Packing::both, slices,
                       [&](const auto& params) { tensor::launch_mma(call, params); });
}

void matmul_mma(Call& call) {
  if (!call.gpu.has_mma) refuse("needs the tensor cores of sm_80 (Ampere) or later");
  matmul_by_mma(call, 1);
}

}  // namespace gpuworth::cuda
