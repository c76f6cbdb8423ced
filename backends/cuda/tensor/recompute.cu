// The pass after an f32 multiplication: plain FP32 for the sums that the epilogue listed.

#include <string>

#include "backends/cuda/register_tile.cuh"
#include "backends/cuda/tensor/passes.cuh"

namespace gpuworth::cuda::tensor {
namespace {

/// Share `share` of `share_count` of the sum at `index` among the partial outputs, by one warp.
__device__ float recompute_in_warp(const TileScheduler<float>& scheduler, unsigned index, unsigned share = 0,
                                   unsigned share_count = 1) {
  const KRange range = scheduler.get_k_range(index / scheduler.get_output_size());
  const unsigned depth = blocks_for(range.size(), share_count);
  const unsigned begin = range.begin + share * depth;
  return scheduler.product.warp_dot(index % scheduler.get_output_size(), begin, min(range.end, begin + depth));
}

/// While there are blocks to spare, the warps of one share a long sum.
__device__ void recompute_in_block(const Params<float>& params, unsigned index) {
  constexpr unsigned warp_count = LargeTiling::threads / warp_size;
  __shared__ float shares[warp_count];
  const unsigned warp = threadIdx.x / warp_size;
  const float own_share = recompute_in_warp(params.scheduler, index, warp, warp_count);
  if (threadIdx.x % warp_size == 0) shares[warp] = own_share;
  __syncthreads();
  if (threadIdx.x > 0) return;
  float sum = 0;
  for (const float share : shares) sum += share;
  params.output[index] = sum;
}

template <bool is_aligned>
__device__ void recompute_product(const Params<float>& params) {
  __shared__ RegisterTile<LargeTiling, float>::Staging staging;
  const TileScheduler<float>& scheduler = params.scheduler;
  const unsigned tile_count = scheduler.product.tile_count(LargeTiling::rows, LargeTiling::columns);
  for (unsigned index = blockIdx.x; index < scheduler.split_k_slices * tile_count; index += gridDim.x) {
    const unsigned slice = index / tile_count;
    const KRange range = scheduler.get_k_range(slice);
    RegisterTile<LargeTiling, float> tile(scheduler.product, index % tile_count, is_aligned);
    // Short sums gain little from a second level, and sparse ones lose their fused additions.
    tile.accumulate(staging, range.begin, range.end, scheduler.product.k > 256);
    tile.store(params.output + slice * scheduler.get_output_size());
    __syncthreads();
  }
}

template <bool is_aligned>
__global__ void __launch_bounds__(LargeTiling::threads, 1)
    recompute_kernel(const __grid_constant__ Params<float> params) {
  wait_on_dependent_grids();
  const F32Workspace& workspace = params.workspace;
  const unsigned count = workspace.statistics->recompute_count;
  if (count > workspace.recompute_capacity) return recompute_product<is_aligned>(params);
  if (count <= gridDim.x) {
    if (blockIdx.x < count) recompute_in_block(params, workspace.recompute_list[blockIdx.x]);
    return;
  }
  for (unsigned i = thread_index() / warp_size; i < count; i += gridDim.x * blockDim.x / warp_size) {
    const unsigned index = workspace.recompute_list[i];
    params.output[index] = recompute_in_warp(params.scheduler, index);
  }
}

/// `kernel` names the multiplication kernel.
std::string read_route(std::string_view kernel, const F32Workspace& workspace, Packing packing, unsigned k) {
  ProductStatistics statistics{};
  check(cudaMemcpy(&statistics, workspace.statistics, sizeof statistics, cudaMemcpyDeviceToHost),
        "reading the operands' statistics");
  if (statistics.recompute_count > workspace.recompute_capacity) {
    return packing == Packing::both
               ? "FP32 kernel: many sums are not finite, or are beyond the BF16 split's range"
               : "FP32 kernel: many sums have few terms, are not finite, or are beyond the FP16 split's range";
  }
  const F32Route route = packing == Packing::both ? select_route(statistics.a, statistics.b, k) : F32Route::fp16;
  if (route == F32Route::fp16) return std::string(kernel) + ", 3 FP16 products: dense data within FP16's range";
  return std::string(kernel) + ", 6 BF16 products: " +
         (route == F32Route::bf16_for_range ? "magnitudes vary widely along K" : "a few terms may dominate a sum");
}

}  // namespace

void launch_recompute(Call& call, const Params<float>& params, Packing packing) {
  const auto kernel = has_aligned_rows(call.shape) ? recompute_kernel<true> : recompute_kernel<false>;
  launch_chained(call, kernel, {static_cast<unsigned>(call.gpu.multiProcessorCount), LargeTiling::threads}, params);
  call.read_kernel_variant = [route = call.kernel_variant, workspace = params.workspace, packing,
                              k = params.scheduler.product.k] { return read_route(route, workspace, packing, k); };
}

}  // namespace gpuworth::cuda::tensor
