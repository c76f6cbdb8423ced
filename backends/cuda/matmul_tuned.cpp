// No one kernel suits every shape. Each gets a rough estimate of its time, from the GPU's size and rates
// measured on an H100. Those with the lowest estimates are then timed on the card at hand, and the fastest runs.

#include "backends/cuda/matmul_tuned.h"

#include <algorithm>
#include <iterator>
#include <optional>

#include "backends/cuda/matmul_cost_model.h"
#include "backends/cuda/matmul_kernels.h"
#include "core/backend/autotuner.h"
#include "core/base/units.h"
#include "core/operations/matmul/matmul.h"

namespace gpuworth::cuda {
namespace {

constexpr size_t max_variant_count = 8;
/// A kernel whose estimate is this many times the lowest is not timed.
constexpr double max_estimate_ratio = 1.6;

void launch_thread_per_element(Call& call) {
  call.kernel_variant = "one thread an element";
  matmul_coalesced(call);
}

/// For matrices that would leave a tile mostly empty. `default_variant` is empty if tiles are still the best guess.
struct UntiledVariants {
  std::optional<MatmulVariant> default_variant;
  std::vector<MatmulVariant> plausible_variants;
};

UntiledVariants list_untiled_variants(const Shape& shape, const GpuProperties& gpu) {
  const MatmulVariant short_columns{"short columns", matmul_short};
  const MatmulVariant dots = make_dot_product_variant(shape, gpu);
  const MatmulVariant elements{"elements", launch_thread_per_element};
  const size_t elements_per_multiprocessor = shape.get_element_count() / gpu.multiProcessorCount;
  const size_t area = shape.m * shape.n;
  const bool fills_a_tile = shape.m >= 16 && shape.n >= 24;
  const size_t short_k = shape.batch > 1 && shape.m >= 4 ? 8 : 4;
  const bool is_tiny = area <= 32 || shape.n <= 2 || (shape.k < 64 && area <= 200);

  UntiledVariants variants;
  const bool has_short_k = !fills_a_tile && shape.n >= 8 && shape.k <= short_k;
  const bool has_few_rows = !is_tiny && shape.m <= 4 && shape.n <= 32 && elements_per_multiprocessor / shape.m > 1024;
  if (shape.n <= 2 ? shape.k >= 24 : shape.k >= 64 && area <= 32 && elements_per_multiprocessor <= 1024) {
    variants.default_variant = dots;
  } else if (has_short_k || has_few_rows) {
    variants.default_variant = short_columns;
  } else if (is_tiny || (shape.m <= 3 && area <= 80 && elements_per_multiprocessor > 512)) {
    variants.default_variant = elements;
  }
  // These reuse little of what they load, so they can win only on small or thin products.
  const bool is_small = count_flops(shape) < 4e7;
  if (!is_small && std::min({shape.m, shape.n, shape.k}) > 8) return variants;
  if (shape.k <= 512) variants.plausible_variants = {elements, short_columns};
  if (shape.k >= 24) variants.plausible_variants.push_back(dots);
  return variants;
}

}  // namespace

Shape make_tuning_shape(const Shape& shape) { return reduce_for_tuning(shape, 1.5e11, 256 * mebibyte); }

// Entry point: lists the kernels to time.
std::vector<MatmulVariant> list_matmul_variants(const Shape& shape, const GpuProperties& gpu) {
  if (is_4x4(shape)) return {{"4x4", matmul_4x4}};
  const VariantEstimates tensor_estimates = estimate_tensor_core_variants(shape, gpu);
  const VariantEstimates tile_estimates = estimate_register_tile_variants(shape, gpu);
  VariantEstimates estimates;
  std::ranges::merge(tensor_estimates, tile_estimates, std::back_inserter(estimates), {},
                     &VariantEstimate::microseconds, &VariantEstimate::microseconds);
  const double max_microseconds = max_estimate_ratio * estimates.front().microseconds;

  std::vector<MatmulVariant> variants;
  // A reduced shape has fewer tiles, which favours split-K. Where the estimates were fitted, they are the better guide.
  const bool is_timed_reduced = make_tuning_shape(shape) != shape;
  const auto add_variant = [&](const MatmulVariant& variant) {
    if (is_timed_reduced && !variants.empty() &&
        (gpu.has_wgmma || variant.split_k_slices > variants.front().split_k_slices))
      return;
    if (variants.size() < max_variant_count && !std::ranges::contains(variants, variant.name, &MatmulVariant::name))
      variants.push_back(variant);
  };
  const UntiledVariants untiled = list_untiled_variants(shape, gpu);
  const std::vector<MatmulVariant> direct_variants = list_direct_variants(shape, gpu);
  // With few rows, its blocks may leave multiprocessors idle, and a reduced shape's timing would not show that.
  const bool has_many_rows = shape.batch * shape.m / gpu.multiProcessorCount >= 16;
  if (shape.n <= 4 && shape.k >= 256 && (has_many_rows || !is_timed_reduced)) add_variant(direct_variants.front());
  add_variant(untiled.default_variant.value_or(estimates.front().variant));
  std::ranges::for_each(direct_variants, add_variant);
  std::ranges::for_each(untiled.plausible_variants, add_variant);
  if (untiled.default_variant && shape.m * shape.n <= 16) return variants;

  // The estimates know only Hopper's ratio of tensor-core to FP32 throughput. Other cards' is up to eight times lower.
  if (!gpu.has_wgmma && !tensor_estimates.empty() && tensor_estimates.front().microseconds <= max_microseconds) {
    add_variant(tensor_estimates.front().variant);
    add_variant(tile_estimates.front().variant);
  }
  for (const VariantEstimate& estimate : estimates) {
    if (estimate.microseconds <= max_microseconds) add_variant(estimate.variant);
  }
  return variants;
}

}  // namespace gpuworth::cuda
