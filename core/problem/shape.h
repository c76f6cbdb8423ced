#pragma once

#include "core/problem/array_descriptor.h"

namespace gpuworth {

struct OperationDescriptor;

/// The sizes of one problem. The operation defines what `m`, `n` and `k` mean, and derives each array from them.
/// By convention the problem covers `batch` matrices or images of m rows by n columns, and k is a reduction's length.
/// nvcc reads this header, so it stays C++20.
struct Shape {
  const OperationDescriptor* operation = nullptr;
  ElementType type = ElementType::rgb8;
  size_t m = 1;
  size_t n = 1;
  size_t k = 1;
  size_t batch = 1;
  bool shared_a = false;  ///< One matrix of the first input serves every batch entry.
  bool shared_b = false;  ///< The same for the second input.

  [[nodiscard]] constexpr Extent get_extent() const { return {batch, m, n}; }
  [[nodiscard]] constexpr size_t get_element_count() const { return batch * m * n; }
  [[nodiscard]] constexpr size_t get_row_bytes() const { return n * size_of(type); }
  /// Of `get_extent()`, not of all the arrays.
  [[nodiscard]] constexpr size_t get_extent_bytes() const { return get_element_count() * size_of(type); }

  bool operator==(const Shape&) const = default;
};

}  // namespace gpuworth
