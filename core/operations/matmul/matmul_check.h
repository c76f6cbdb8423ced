#pragma once

#include <algorithm>
#include <vector>

#include "core/operations/matmul/matmul.h"
#include "core/operations/operation_descriptor.h"

namespace gpuworth {

/// Products with more terms than this are verified by projection.
constexpr size_t default_max_recomputed_terms = size_t{1} << 27;

/// A product to be checked. Rows are numbered through the whole batch.
template <class T>
class Product {
 public:
  Product(const Shape& product_shape, const Operands& operands,
          size_t max_recomputed_terms = default_max_recomputed_terms)
      : shape(product_shape),
        a_(data_as<T>(operands.inputs[0])),
        b_(data_as<T>(operands.inputs[1])),
        c_(data_as<T>(operands.outputs[0])),
        max_recomputed_terms_(max_recomputed_terms) {}

  [[nodiscard]] size_t rows() const { return shape.batch * shape.m; }
  [[nodiscard]] const T* a_row(size_t row) const { return a_ + (shape.shared_a ? row % shape.m : row) * shape.k; }
  [[nodiscard]] const T* b_for(size_t row) const { return b_ + row / shape.m * get_b_stride(shape); }
  [[nodiscard]] const T* c_row(size_t row) const { return c_ + row * shape.n; }

  /// Whether recomputing all of it is quick, or no slower than projecting it.
  [[nodiscard]] bool is_cheap_to_recompute() const {
    return rows() * shape.n * shape.k <= max_recomputed_terms_ || std::min({shape.m, shape.n, shape.k}) <= 8;
  }
  /// Rows that make a fair share of work for one thread, at `cost` steps a row.
  static size_t rows_a_task(size_t cost) { return std::max<size_t>(1, (size_t{1} << 20) / cost); }

  Shape shape;

 private:
  const T* a_;
  const T* b_;
  const T* c_;
  size_t max_recomputed_terms_;
};

VerificationResult check_f32_product(const Product<float>& product, Subnormals subnormals);
VerificationResult check_u32_product(const Product<uint32_t>& product);
void find_f32_mistakes(const Product<float>& product, Subnormals subnormals, size_t row, const ColumnListener& found);
void find_u32_mistakes(const Product<uint32_t>& product, size_t row, const ColumnListener& found);

/// The rows of a large f32 product to recompute in full: a fixed sample, and those that look worst
/// when all of the output is projected on a random vector.
std::vector<size_t> rows_worth_recomputing(const Product<float>& product);
/// The same selection, with up to `suspect_count` rows chosen by their residual.
std::vector<size_t> select_rows_by_residual(const Product<float>& product, size_t suspect_count);

}  // namespace gpuworth
