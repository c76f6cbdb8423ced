// The `tiled` kernel, written once, in C++. One thread computes one element of C, but its group first copies a
// square tile of A and one of B into shared memory. Limited by making two loads from shared memory for every
// multiplication.

#pragma once

#include "gpuworth/kernel.h"

namespace gpuworth::portable {

template <class T>
auto make_tiled_matmul_kernel() {
  // The groups are square, and cover C's columns by its rows by the batch.
  const auto body = [](auto id, auto a, auto b, auto c, auto m, auto n, auto k, auto a_stride, auto b_stride) {
    const uint32_t tile = id.group_width;
    auto a_tile = shared_array<T>(id, id.group_size, "a_tile");
    auto b_tile = shared_array<T>(id, id.group_size, "b_tile");
    auto tile_row = id.variable(id.local_y * tile, "tile_row");
    auto sum = id.variable(T{0}, "sum");
    // Threads outside the matrix load zeros: every thread of a group must reach each barrier.
    loop(0, k, tile, [&](auto start) {
      auto a_column = id.variable(start + id.local_x, "a_column");
      auto b_row = id.variable(start + id.local_y, "b_row");
      auto a_value = id.variable(T{0}, "a_value");
      auto b_value = id.variable(T{0}, "b_value");
      when(id.y < m && a_column < k, [&] { a_value = a[id.z * a_stride + id.y * k + a_column]; });
      when(id.x < n && b_row < k, [&] { b_value = b[id.z * b_stride + b_row * n + id.x]; });
      a_tile[id.local_index] = a_value;
      b_tile[id.local_index] = b_value;
      id.barrier();  // The tiles are complete.
      for (uint32_t p = 0; p < tile; ++p) sum = fma(a_tile[tile_row + p], b_tile[p * tile + id.local_x], sum);
      id.barrier();  // Every thread has finished reading them.
    });
    when(id.y < m && id.x < n, [&] { c[(id.z * m + id.y) * n + id.x] = sum; });
  };
  return kernel("matmul_tiled", {"a", "b", "c", "m", "n", "k", "a_stride", "b_stride"}, body);
}

}  // namespace gpuworth::portable
