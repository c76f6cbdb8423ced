#pragma once

#include "backends/cuda/matmul_kernels.h"
#include "backends/cuda/product.cuh"
#include "core/base/units.h"

namespace gpuworth::cuda {

/// Calls `launch(product, depth)`, which puts the sums of steps [s * depth, (s + 1) * depth) in copy s of C, and then
/// adds the copies.
template <class Launch>
void launch_split_k(Call& call, size_t max_slice_count, Launch launch, size_t depth_alignment = 16) {
  const auto depth = static_cast<unsigned>(round_up(divide_up(call.shape.k, max_slice_count), depth_alignment));
  const unsigned slice_count = blocks_for(call.shape.k, depth);
  with_product(call, [&]<class T>(Product<T> product) {
    if (slice_count == 1) return launch(product, depth);
    std::byte* copies = call.scratch->reserve(slice_count * call.shape.get_extent_bytes());
    product.first.c = reinterpret_cast<T*>(copies);
    launch(product, depth);
    add_slices(call, copies, slice_count);
  });
}

}  // namespace gpuworth::cuda
