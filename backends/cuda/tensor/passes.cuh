#pragma once

// The pipeline that every tensor-core product goes through. A "scheme" says how elements are split into parts,
// which parts are multiplied, and what the epilogue does. Steps in brackets are for f32 only:
//
//     [summarize] -> [reduce] -> pack -> multiply -> [recompute] -> add the split-K slices

#include <type_traits>

#include "backends/cuda/chain.cuh"
#include "backends/cuda/matmul_kernels.h"
#include "backends/cuda/tensor/byte_planes.cuh"
#include "backends/cuda/tensor/route_selection.cuh"
#include "backends/cuda/tensor/split_bf16.cuh"

namespace gpuworth::cuda::tensor {

/// Which operands are packed, that is split into k-tiles in a pass of their own, at the cost of two more trips
/// through memory. The kernel that multiplies splits the others, again for every work tile.
enum class Packing { both, a_only, b_only, none };

/// Calls `visit` with the scheme of the product. For f32 with both operands packed, that depends on the data, and
/// is known once the reduce pass has finished.
template <Packing packing, class T>
__device__ __forceinline__ void dispatch_scheme(const Params<T>& params, auto visit) {
  if constexpr (std::is_same_v<T, uint32_t>) {
    visit(BytePlanes{});
  } else if constexpr (packing == Packing::both) {
    const ProductStatistics* statistics = params.workspace.statistics;
    const F32Route route =
        select_route(load_statistics(&statistics->a), load_statistics(&statistics->b), params.scheduler.product.k);
    // The vote tells the compiler that the branch is uniform.
    __any_sync(all_lanes, route == F32Route::fp16) ? visit(SplitFp16<Fp16Mode::preselected>{}) : visit(SplitBf16{});
  } else {
    visit(SplitFp16<packing == Packing::none ? Fp16Mode::sampled : Fp16Mode::checked>{});
  }
}

/// mma.sync has finished when it returns, so a tiled MMA built on it has nothing to wait for.
struct SynchronousMma {
  __device__ static void begin_batch(const auto&... /*sums*/) {}
  __device__ static void commit_batch() {}
  template <int max_pending_count = 0>
  __device__ static void wait_for_batches(const auto&... /*sums*/) {}
  __device__ static void release_stage() {}
};

/// Reserves the workspace and launches the passes that precede the multiplication.
template <class T>
Params<T> prepare_operands(Call& call, Packing packing, unsigned max_slices);
/// Recomputes the listed sums, or all of them, in plain FP32, and sets `call.read_kernel_variant`.
void launch_recompute(Call& call, const Params<float>& params, Packing packing);

/// Calls `launch_multiply` with the call's `Params`, between the other passes. `Packing::none` cannot split K.
void run_pipeline(Call& call, Packing packing, unsigned max_slices, auto launch_multiply) {
  const auto run = [&]<class T>(const Params<T>& params) {
    launch_multiply(params);
    if constexpr (std::is_same_v<T, float>) launch_recompute(call, params, packing);
    if (params.scheduler.split_k_slices > 1) add_slices(call, params.output, params.scheduler.split_k_slices);
  };
  if (call.shape.type == ElementType::u32) return run(prepare_operands<uint32_t>(call, packing, max_slices));
  run(prepare_operands<float>(call, packing, max_slices));
}

}  // namespace gpuworth::cuda::tensor
