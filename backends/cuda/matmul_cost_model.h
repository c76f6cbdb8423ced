#pragma once

#include <vector>

#include "backends/cuda/matmul_tuned.h"

/// Rough kernel times, from the GPU's size and rates measured on an H100. They only decide which variants are timed.
namespace gpuworth::cuda {

struct VariantEstimate {
  double microseconds;
  MatmulVariant variant;
};
using VariantEstimates = std::vector<VariantEstimate>;

/// Both are sorted by time. The first is empty if the card or the shape cannot use tensor cores.
VariantEstimates estimate_tensor_core_variants(const Shape& shape, const GpuProperties& gpu);
VariantEstimates estimate_register_tile_variants(const Shape& shape, const GpuProperties& gpu);

/// Has enough split-K slices to fill every multiprocessor with warps, each with work for a few rounds of loads.
MatmulVariant make_dot_product_variant(const Shape& shape, const GpuProperties& gpu);

/// A few ways to share K among warps and blocks, the likeliest first. Empty unless C is thin and K is long enough.
std::vector<MatmulVariant> list_direct_variants(const Shape& shape, const GpuProperties& gpu);

}  // namespace gpuworth::cuda
