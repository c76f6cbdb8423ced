// Hopper's tensor cores in one launch, for an f32 product too small or too thin to pay for the passes of
// tensor/passes.cuh and for packed copies of its operands. tensor/fused_block.cuh has the algorithm.

#include <algorithm>
#include <array>
#include <atomic>
#include <string>

#include "backends/cuda/split_k.cuh"
#include "backends/cuda/tensor/fused_block.cuh"

namespace gpuworth::cuda {
namespace tensor {
namespace {

constexpr unsigned fused_thread_count = 4 * warpgroup_size;

/// The latest launch in which a block used plain FP32. Unlike a flag, it needs no launch to clear it.
__device__ unsigned last_fp32_launch_id;

template <unsigned short_side, bool is_transposed>
__global__ void __launch_bounds__(fused_thread_count, 1) fused_kernel(const __grid_constant__ FusedParams params) {
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
  using Block = FusedBlock<short_side, is_transposed>;
  // The swizzle goes by address, and repeats every 512 bytes.
  extern __shared__ __align__(1024) std::byte shared[];
  Block block(params, *reinterpret_cast<typename Block::SharedStorage*>(shared));
  const unsigned warpgroup = __shfl_sync(all_lanes, threadIdx.x / warpgroup_size, 0);
  constexpr unsigned loader_register_count = 24;
  constexpr unsigned splitter_register_count = short_side > 64 ? 56 : 88;
  constexpr unsigned remaining_register_count =
      65536 / warpgroup_size - loader_register_count - splitter_register_count;
  if (warpgroup < Block::consumer_count) {
    ptx::grow_registers_to<remaining_register_count / Block::consumer_count>();
    if (block.multiply_tiles() && threadIdx.x == 0) last_fp32_launch_id = params.launch_id;
  } else if (warpgroup == Block::loader_warpgroup) {
    ptx::shrink_registers_to<loader_register_count>();
    block.load_operands();
  } else {
    ptx::shrink_registers_to<splitter_register_count>();
    block.split_short_lines();
  }
#endif
}

std::string read_route(unsigned row_count, unsigned column_count, bool is_split_k, unsigned launch_id) {
  unsigned fp32_launch_id = 0;
  check(cudaMemcpyFromSymbol(&fp32_launch_id, last_fp32_launch_id, sizeof fp32_launch_id), "reading the route");
  return "tensor cores, fused, " + std::to_string(row_count) + "x" + std::to_string(column_count) + " tiles, " +
         (is_split_k ? "K in slices, " : "") +
         (fp32_launch_id == launch_id ? "some in FP32: sums are not finite, or are beyond the BF16 split's range"
                                      : "6 BF16 products: they suit any data");
}

unsigned make_launch_id() {
  static std::atomic<unsigned> launch_count;
  return ++launch_count;
}

template <unsigned short_side, bool is_transposed>
void launch_fused_kernel(Call& call, const Product<float>& product, unsigned depth) {
  using Block = FusedBlock<short_side, is_transposed>;
  constexpr size_t shared_bytes = sizeof(typename Block::SharedStorage);
  static_assert(shared_bytes <= Block::max_shared_bytes);
  constexpr unsigned row_count = is_transposed ? short_side : tile_side;
  constexpr unsigned column_count = is_transposed ? tile_side : short_side;
  const unsigned slice_count = blocks_for(product.k, depth);
  const unsigned launch_id = make_launch_id();
  const FusedParams params{Block::LongTile::make_maps(product),
                           Block::ShortTile::make_maps(product),
                           product,
                           depth,
                           product.tile_count(row_count, column_count) * slice_count,
                           launch_id};
  const unsigned block_count = std::min<unsigned>(params.work_tile_count, call.gpu.multiProcessorCount);
  allow_shared_memory(call, fused_kernel<short_side, is_transposed>, shared_bytes);
  fused_kernel<short_side, is_transposed><<<block_count, fused_thread_count, shared_bytes, call.stream>>>(params);
  call.read_kernel_variant = [=] { return read_route(row_count, column_count, slice_count > 1, launch_id); };
}

template <unsigned short_side>
void launch_fused(Call& call, bool is_transposed, size_t slice_count) {
  const auto launch_kernel =
      is_transposed ? launch_fused_kernel<short_side, true> : launch_fused_kernel<short_side, false>;
  const auto launch = [&]<class T>(const Product<T>& product, unsigned depth) {
    if constexpr (std::is_same_v<T, float>) {
      launch_kernel(call, product, depth);
    } else {
      refuse("the fused kernel multiplies only f32");
    }
  };
  launch_split_k(call, slice_count, launch, k_tile_depth);
}

template <unsigned short_side>
constexpr FusedKernel make_fused_kernel() {
  return {short_side, launch_fused<short_side>};
}

}  // namespace
}  // namespace tensor

std::span<const FusedKernel> get_fused_kernels() {
  using namespace tensor;
  static constexpr std::array kernels{
      make_fused_kernel<16>(), make_fused_kernel<32>(), make_fused_kernel<48>(),  make_fused_kernel<64>(),
      make_fused_kernel<80>(), make_fused_kernel<96>(), make_fused_kernel<112>(),
  };
  return kernels;
}

}  // namespace gpuworth::cuda
