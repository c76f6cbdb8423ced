// On Hopper the tensor cores read shared memory themselves, and work while their warps do other things. One
// persistent block on each multiprocessor takes tile after tile. Its warpgroups are specialized:
//
//                       three or four stages
//     producer  ---->  +-------+-------+-------+  ---->  consumer 0: rows 0-63 of the tile
//     one thread that  | A | B | A | B | A | B |         consumer 1: rows 64-127
//     drives the TMA,  +-------+-------+-------+
//     or two groups        ^ "full" barriers                 one adds its sums into FP32 while
//     that split           v "empty" barriers                the other keeps the tensor cores busy
//
// Limited by the tensor cores, and by the power that they draw.

#include <algorithm>
#include <cstddef>

#include "backends/cuda/matmul_kernels.h"
#include "backends/cuda/tensor/passes.cuh"
#include "backends/cuda/tensor/stage_queue.cuh"
#include "backends/cuda/tensor/store_buffer.cuh"
#include "backends/cuda/tensor/wgmma.cuh"

namespace gpuworth::cuda {
namespace tensor {
namespace {

constexpr unsigned consumer_count = 2;
constexpr unsigned consumer_rows = tile_side / consumer_count;
constexpr unsigned max_stage_count = 4;

constexpr unsigned get_thread_count(Packing packing) {
  return (consumer_count + (packing == Packing::both ? 1 : 2)) * warpgroup_size;
}

/// Each scheme divides `stage_bytes` into as many stages as fit.
struct SharedStorage {
  std::byte stage_bytes[max_stage_count * sizeof(Stage<SplitBf16>)];
  ptx::Barrier full[max_stage_count];
  ptx::Barrier empty[max_stage_count];
  StoreBuffer<uint32_t, tile_side> store_buffers[consumer_count * warpgroup_size / warp_size];  ///< If `is_buffered`.
};

#ifdef __CUDA_ARCH_FEAT_SM90_ALL

template <class Scheme>
constexpr unsigned stage_count = sizeof(SharedStorage::stage_bytes) / sizeof(Stage<Scheme>);

template <class Scheme>
struct StageState : PipelineState<stage_count<Scheme>> {
  static_assert(stage_count<Scheme> <= max_stage_count);

  __device__ Stage<Scheme>& get_stage(SharedStorage& storage) const {
    return reinterpret_cast<Stage<Scheme>*>(storage.stage_bytes)[this->index];
  }
};

/// A warpgroup's products from one stage.
template <class Scheme>
struct WarpgroupMma : AsynchronousMma {
  using Sums = Accumulator<typename Scheme::Element, tile_side>;
  using Tile = typename Scheme::Tile;

  uint64_t a_descriptor;
  uint64_t b_descriptor;
  ptx::Barrier& empty;

  __device__ void multiply(Sums& sums, unsigned a_block, unsigned b_block, bool accumulate) const {
#pragma unroll
    for (unsigned k_tile = 0; k_tile < Scheme::k_tiles_per_stage; ++k_tile) {
      const auto get_offset = [&](unsigned k_block) {
        return (k_tile * sizeof(Tile) + Tile::get_offset(0, k_block * k_block_bytes)) / 16;
      };
      ptx::wgmma<Scheme::mma_type>(sums.at, a_descriptor + get_offset(a_block), b_descriptor + get_offset(b_block),
                                   accumulate || k_tile > 0);
    }
  }

  __device__ void release_stage() const {
    if (threadIdx.x % warp_size == 0) empty.arrive();
  }
};

template <class Scheme, bool is_buffered, class T>
__device__ void finish_work_tile(const Params<T>& params, SharedStorage& storage, const WorkTile& tile, unsigned top,
                                 Accumulator<T, tile_side>& sums) {
  Scheme::apply_epilogue(params, tile, top, 0, sums);
  T* const c = params.output + params.scheduler.get_matrix_offset(tile);
  if constexpr (is_buffered) {
    reinterpret_cast<StoreBuffer<T, tile_side>&>(storage.store_buffers[threadIdx.x / warp_size])
        .store_sums(params.scheduler.product, sums, c, tile.top + top, tile.left, [](unsigned line) { return line; });
  } else {
    sums.store(params.scheduler.product, c, tile.top + top, tile.left);
  }
}

template <Packing packing, class Scheme, bool is_buffered, class T>
__device__ void consume_stages(const Params<T>& params, SharedStorage& storage, unsigned consumer) {
  using Mma = WarpgroupMma<Scheme>;
  const TileScheduler<T>& scheduler = params.scheduler;
  StageState<Scheme> state;
  for (unsigned index = blockIdx.x; index < scheduler.get_work_tile_count(); index += gridDim.x) {
    typename Mma::Sums total{};
    typename Scheme::template Mainloop<Mma> mainloop;
    const unsigned depth = scheduler.get_k_range(packing == Packing::none ? 0 : scheduler.get_slice(index)).size();
    for (unsigned step = 0; step < depth; step += Stage<Scheme>::depth, state.advance()) {
      const Stage<Scheme>& stage = state.get_stage(storage);
      const Mma mma{{},
                    ptx::make_descriptor(stage.a[0], consumer * consumer_rows),
                    ptx::make_descriptor(stage.b[0]),
                    storage.empty[state.index]};
      storage.full[state.index].wait(state.phase);
      // Here and not in the producers, where it would also wait for the next stage's copies.
      if (packing == Packing::none) ptx::fence_for_async_readers();
      mainloop.multiply_stage(mma, total);
    }
    mainloop.finish_total(total);
    finish_work_tile<Scheme, is_buffered>(params, storage, scheduler.get_work_tile(index), threadIdx.x / warp_size * 16,
                                          total);
  }
}

template <class Scheme, class T>
__device__ void produce_by_copying(const Params<T>& params, SharedStorage& storage) {
  StageState<Scheme> state;
  for (unsigned index = blockIdx.x; index < params.scheduler.get_work_tile_count(); index += gridDim.x) {
    const WorkTile tile = params.scheduler.get_work_tile(index);
    const KRange range = params.scheduler.get_k_range(tile.slice);
    for (unsigned step = range.begin; step < range.end; step += Stage<Scheme>::depth, state.advance()) {
      Stage<Scheme>& stage = state.get_stage(storage);
      ptx::Barrier& full = storage.full[state.index];
      storage.empty[state.index].wait(state.phase ^ 1);
      full.arrive_expecting(sizeof stage);
      const unsigned k_tile = step / k_tile_depth;
      ptx::bulk_copy(stage.a, params.template get_packed_tile<Scheme>(tile.a_tile, k_tile), sizeof stage.a, full);
      ptx::bulk_copy(stage.b, params.template get_packed_tile<Scheme>(tile.b_tile, k_tile), sizeof stage.b, full);
    }
  }
}

template <Operand operand, class T>
__device__ OperandTile<T> find_operand_tile(const TileScheduler<T>& scheduler, unsigned work_index) {
  const WorkTile tile = scheduler.get_work_tile(work_index);
  return scheduler.get_operand_tile(operand == Operand::a ? tile.a_tile : tile.b_tile);
}

/// A warp's 32x32 block of unsplit elements is staged in the same lines of `tile` that its parts will fill,
/// swizzled so that it can be read by rows or by columns.
template <class T>
__device__ Quad<T>& get_staged_quad(SmemTile<4, 128>& tile, typename ThreadFragment<T>::Coordinate start) {
  const unsigned line = threadIdx.x % warpgroup_size / warp_size * warp_size + start.row;
  return reinterpret_cast<Quad<T>*>(tile.bytes)[line * 8 + (start.column / 4 ^ (start.row & 4) ^ (start.row & 8) / 4)];
}

/// Copies the unsplit elements of one operand into the pipeline, a stage ahead of their splitting.
template <Operand operand, class Scheme>
class StageLoader {
  using T = typename Scheme::Element;

 public:
  __device__ StageLoader(const TileScheduler<T>& scheduler, SharedStorage& storage)
      : scheduler_(scheduler), storage_(storage) {}

  __device__ void start_next_stage() {
    if (work_index_ < scheduler_.get_work_tile_count()) {
      if (k_stage_ == 0) source_ = find_operand_tile<operand>(scheduler_, work_index_);
      source_.operand = operand;  // As it is already, but now the compiler knows.
      storage_.empty[state_.index].wait(state_.phase ^ 1);
#pragma unroll
      for (unsigned i = 0; i < Scheme::k_tiles_per_stage * 8; ++i) {
        // Eight adjacent lanes take a whole row, which is one request to the cache.
        const typename ThreadFragment<T>::Coordinate start{i % 8 * 4 + threadIdx.x % warp_size / 8,
                                                           threadIdx.x % 8 * 4};
        const auto span = ThreadFragment<T>::get_row_span(scheduler_.product, source_,
                                                          k_stage_ * Scheme::k_tiles_per_stage + i / 8, start);
        ptx::start_copy(&get_staged_quad<T>(state_.get_stage(storage_).get_tile(operand, i / 8), start), span.data,
                        span.length > 0);
      }
      state_.advance();
      k_stage_ = k_stage_ + 1 == scheduler_.k_stages ? 0 : k_stage_ + 1;
      work_index_ += k_stage_ == 0 ? gridDim.x : 0;
    }
    ptx::close_copy_group();
  }

 private:
  const TileScheduler<T>& scheduler_;
  SharedStorage& storage_;
  StageState<Scheme> state_;
  unsigned work_index_ = blockIdx.x;
  unsigned k_stage_ = 0;
  OperandTile<T> source_{};
};

template <Operand operand, class Scheme, class T>
__device__ void produce_by_splitting(const Params<T>& params, SharedStorage& storage) {
  const TileScheduler<T>& scheduler = params.scheduler;
  StageLoader<operand, Scheme> loader(scheduler, storage);
  loader.start_next_stage();
  StageState<Scheme> state;
  for (unsigned index = blockIdx.x; index < scheduler.get_work_tile_count(); index += gridDim.x) {
    typename Scheme::Packer packer(params, find_operand_tile<operand>(scheduler, index).index, 0);
    for (unsigned k_stage = 0; k_stage < scheduler.k_stages; ++k_stage, state.advance()) {
      loader.start_next_stage();
      ptx::wait_for_copies<1>();
      __syncwarp();
#pragma unroll
      for (unsigned i = 0; i < Scheme::k_tiles_per_stage; ++i) {
        auto& tile = state.get_stage(storage).get_tile(operand, i);
        ThreadFragment<T> fragment;
#pragma unroll
        for (unsigned quad = 0; quad < 8; ++quad)
          fragment.set_quad(operand, quad, Quad<T>(get_staged_quad<T>(tile, fragment.get_coordinate(operand, quad))));
        __syncwarp();
        if (k_stage == 0 && i == 0) packer.set_scales(fragment);
        packer.pack_fragment(fragment, tile);
      }
      if (k_stage + 1 == scheduler.k_stages) packer.store_statistics();
      storage.full[state.index].arrive();
    }
  }
}

#endif

/// `is_buffered` is a template parameter because a branch on it changes how the kernel is scheduled, which costs
/// large products 3% to 16%.
template <Packing packing, bool is_buffered, class T>
__global__ void __launch_bounds__(get_thread_count(packing), 1) wgmma_kernel(const __grid_constant__ Params<T> params) {
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
  // The swizzle goes by address, and repeats every 1,024 bytes.
  extern __shared__ __align__(1024) std::byte shared[];
  SharedStorage& storage = *reinterpret_cast<SharedStorage*>(shared);
  constexpr bool is_packed = packing == Packing::both;
  if (threadIdx.x < max_stage_count) {
    storage.full[threadIdx.x].init(is_packed ? 1 : 2 * warpgroup_size);
    storage.empty[threadIdx.x].init(consumer_count * warpgroup_size / warp_size);
    ptx::fence_for_async_readers();
  }
  __syncthreads();

  // The scheme can be read before waiting: this grid starts only after the pack pass has waited for the reduce pass.
  const unsigned warpgroup = __shfl_sync(all_lanes, threadIdx.x / warpgroup_size, 0);
  if (warpgroup < consumer_count) {
    ptx::grow_registers_to<is_packed ? 232 : 168>();
    dispatch_scheme<packing>(params, [&]<class Scheme>(Scheme) {
      wait_on_dependent_grids();
      consume_stages<packing, Scheme, is_buffered>(params, storage, warpgroup);
    });
  } else {
    ptx::shrink_registers_to<is_packed ? 40 : 88>();
    dispatch_scheme<packing>(params, [&]<class Scheme>(Scheme) {
      wait_on_dependent_grids();
      if constexpr (is_packed) {
        if (threadIdx.x % warpgroup_size == 0) produce_by_copying<Scheme>(params, storage);
      } else {
        warpgroup == consumer_count ? produce_by_splitting<Operand::a, Scheme>(params, storage)
                                    : produce_by_splitting<Operand::b, Scheme>(params, storage);
      }
    });
  }
#endif
}

template <Packing packing>
void launch_wgmma(Call& call, size_t slices) {
  run_pipeline(call, packing, slices, [&]<class T>(const Params<T>& params) {
    // Store buffers speed up unaligned rows of C, which matters where C is larger than A and B.
    const Shape& shape = call.shape;
    const bool is_buffered =
        packing == Packing::both && shape.n % 8 != 0 && shape.m * shape.n > shape.k * (shape.m + shape.n);
    const auto kernel = is_buffered ? wgmma_kernel<Packing::both, true, T> : wgmma_kernel<packing, false, T>;
    const size_t shared_bytes = is_buffered ? sizeof(SharedStorage) : offsetof(SharedStorage, store_buffers);
    allow_shared_memory(call, kernel, shared_bytes);
    const unsigned blocks = std::min<unsigned>(params.scheduler.get_work_tile_count(), call.gpu.multiProcessorCount);
    launch_chained(call, kernel, {blocks, get_thread_count(packing), shared_bytes}, params);
  });
}

}  // namespace
}  // namespace tensor

void matmul_by_wgmma(Call& call, size_t slices) {
  call.kernel_variant = slices == 1 ? "tensor cores, wgmma" : "tensor cores, wgmma, K in slices";
  tensor::launch_wgmma<tensor::Packing::both>(call, slices);
}

void matmul_by_wgmma_packing_inside(Call& call) {
  call.kernel_variant = "tensor cores, wgmma, split in the kernel";
  tensor::launch_wgmma<tensor::Packing::none>(call, 1);
}

}  // namespace gpuworth::cuda
