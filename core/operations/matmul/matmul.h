#pragma once

#include "core/problem/shape.h"

/// nvcc reads this header, so it stays C++20.
namespace gpuworth {

/// C = A B for each batch entry, where A is m x k and B is k x n.
extern const OperationDescriptor matmul_operation;

constexpr Extent get_a_extent(const Shape& shape) { return {shape.shared_a ? 1 : shape.batch, shape.m, shape.k}; }
constexpr Extent get_b_extent(const Shape& shape) { return {shape.shared_b ? 1 : shape.batch, shape.k, shape.n}; }
constexpr size_t get_a_bytes(const Shape& shape) { return get_a_extent(shape).elements() * size_of(shape.type); }
constexpr size_t get_b_bytes(const Shape& shape) { return get_b_extent(shape).elements() * size_of(shape.type); }

/// Elements from one matrix of the batch to the next.
constexpr size_t get_a_stride(const Shape& shape) { return shape.shared_a ? 0 : shape.m * shape.k; }
constexpr size_t get_b_stride(const Shape& shape) { return shape.shared_b ? 0 : shape.k * shape.n; }

constexpr bool is_4x4(const Shape& shape) { return shape.m == 4 && shape.n == 4 && shape.k == 4; }
/// Whether every row of A, B and C starts on a 16-byte boundary.
constexpr bool has_aligned_rows(const Shape& shape) { return shape.n % 4 == 0 && shape.k % 4 == 0; }

}  // namespace gpuworth
