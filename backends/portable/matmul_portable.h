// One thread computes one element of C, in a kernel written once, in C++. Neighbouring threads take
// neighbouring columns. Limited by memory: no number that is read is used twice.

#pragma once

#include "gpuworth/kernel.h"

namespace gpuworth::portable {

template <class T>
auto matmul_kernel() {
  // The range is C's columns by its rows by the batch.
  const auto body = [](auto id, auto a, auto b, auto c, auto n, auto k, auto a_stride, auto b_stride) {
    auto a_row = id.variable(id.z * a_stride + id.y * k, "a_row");
    auto b_column = id.variable(id.z * b_stride + id.x, "b_column");
    auto sum = id.variable(T{0}, "sum");
    loop(k, [&](auto i) { sum += a[a_row + i] * b[b_column + i * n]; });
    c[id.index] = sum;
  };
  return kernel("matmul", {"a", "b", "c", "n", "k", "a_stride", "b_stride"}, body);
}

}  // namespace gpuworth::portable
