#pragma once

#include <string>
#include <vector>

#include "backends/cuda/call.h"

namespace gpuworth::cuda {

/// One of `cuda/tuned`'s kernels, with its parameters.
struct MatmulVariant {
  std::string name;
  std::function<void(Call&)> launch;
  size_t split_k_slices = 1;
};

/// What is timed for `shape`: the shape itself, unless it is very large.
Shape make_tuning_shape(const Shape& shape);

/// The variants that are worth timing for a shape, the likeliest first. Each also runs its `make_tuning_shape`.
std::vector<MatmulVariant> list_matmul_variants(const Shape& shape, const GpuProperties& gpu);

}  // namespace gpuworth::cuda
