#include "core/operations/matmul/matmul.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/operations/common.h"
#include "core/operations/matmul/matmul_check.h"
#include "core/problem/source.h"

namespace gpuworth {
namespace {

Shape make_matmul_shape(std::span<const Extent> extents) {
  const Extent a = extents[0];
  const Extent b = extents[1];
  const auto batch = find_common_batch(a, b);
  if (!batch) throw InputError("cannot multiply {} by {}: the batches differ in length", to_string(a), to_string(b));
  if (a.columns != b.rows) {
    throw InputError("cannot multiply {} by {}: A's columns ({}) must match B's rows ({})", to_string(a), to_string(b),
                     a.columns, b.rows);
  }
  return {.m = a.rows,
          .n = b.columns,
          .k = a.columns,
          .batch = *batch,
          .shared_a = a.batch < *batch,
          .shared_b = b.batch < *batch};
}

/// One file bounds the product only if it is multiplied by itself.
std::optional<Shape> estimate_matmul_shape(Extent extent, bool is_only_file) {
  if (!is_only_file) return std::nullopt;
  extent.rows = extent.columns = std::min(extent.rows, extent.columns);
  return make_matmul_shape(std::array{extent, extent});
}

ProblemSize get_matmul_short_size(const Shape& shape) {
  if (shape.m == shape.n && shape.n == shape.k) return {shape.m, shape.n};
  return {shape.m, shape.n, shape.k};
}

ArrayDescriptors describe_matmul_arrays(const Shape& shape) {
  return {{{"A", shape.type, get_a_extent(shape)}, {"B", shape.type, get_b_extent(shape)}},
          {{"A × B", shape.type, shape.get_extent()}}};
}

std::vector<Scalar> get_matmul_scalars(const Partition& partition) {
  const Shape& shape = partition.shape;
  return {make_size_scalar("m", shape.m),
          make_size_scalar("n", shape.n),
          make_size_scalar("k", shape.k),
          make_size_scalar("batch", shape.batch),
          make_size_scalar("a_stride", get_a_stride(shape)),
          make_size_scalar("b_stride", get_b_stride(shape))};
}

/// Each partition is some rows of A against all of B.
std::vector<Partition> partition_rows(const Shape& shape, size_t count) {
  const size_t a_row_bytes = shape.k * size_of(shape.type);
  std::vector<Partition> partitions;
  for (const Range rows : split_aligned(shape.m, count, {a_row_bytes, shape.get_row_bytes()})) {
    Shape part = shape;
    part.m = rows.size;
    partitions.push_back(
        {part,
         {{to_byte_range(rows, a_row_bytes), {0, get_b_bytes(shape)}}, {to_byte_range(rows, shape.get_row_bytes())}}});
  }
  return partitions;
}

std::vector<Partition> partition_batch(const Shape& shape, size_t count) {
  const size_t a_step = get_a_stride(shape) * size_of(shape.type);
  const size_t b_step = get_b_stride(shape) * size_of(shape.type);
  const size_t c_step = shape.m * shape.get_row_bytes();
  std::vector<Partition> partitions;
  for (const Range entries : split_aligned(shape.batch, count, {a_step, b_step, c_step})) {
    Shape part = shape;
    part.batch = entries.size;
    partitions.push_back({part,
                          {{{entries.offset * a_step, get_a_bytes(part)}, {entries.offset * b_step, get_b_bytes(part)}},
                           {to_byte_range(entries, c_step)}}});
  }
  return partitions;
}

/// Each partition of a single product reads all of B, and must still have rows enough to fill the device.
size_t get_matmul_pipeline_depth(const Shape& shape) {
  if (shape.batch > 1) return 16;
  const size_t rows_per_partition = shape.m >= 4096 ? 1024 : 512;
  return std::clamp<size_t>(shape.m / rows_per_partition, 2, 8);
}

template <size_t max_recomputed_terms>
VerificationResult verify_matmul(const Shape& shape, const Operands& operands, Subnormals subnormals) {
  return shape.type == ElementType::f32 ? check_f32_product({shape, operands, max_recomputed_terms}, subnormals)
                                        : check_u32_product({shape, operands, max_recomputed_terms});
}

void find_matmul_mismatches(const Shape& shape, const Operands& operands, Subnormals subnormals, size_t row,
                            const ColumnListener& on_mismatch) {
  shape.type == ElementType::f32 ? find_f32_mistakes({shape, operands}, subnormals, row, on_mismatch)
                                 : find_u32_mistakes({shape, operands}, row, on_mismatch);
}

std::vector<EdgeCase> get_matmul_edge_cases(const Shape& requested) {
  const OperationDescriptor* matmul = &matmul_operation;
  const ElementType type = requested.type;
  // The tolerance on a user's data can be too wide to show a rounded operand or a dropped term.
  const Shape same_depth{matmul, type, std::min<size_t>(requested.m, 17), std::min<size_t>(requested.n, 17),
                         requested.k};
  return {{{matmul, type, 17, 33, 9}},
          {{matmul, type, 65, 31, 47}},
          {{matmul, type, 3, 5, 7, 5}},
          {{matmul, type, 3, 5, 7, 2, true, false}, "with one A for all (a_stride 0)"},
          {{matmul, type, 5, 3, 6, 3, false, true}, "with one B for all (b_stride 0)"},
          {{matmul, type}},
          {same_depth, "on generated data"}};
}

}  // namespace

const OperationDescriptor matmul_operation{
    .name = "matmul",
    .title = "Matmul",
    .result_noun = "product",
    .shortcut_key = "m",
    .element_types = {ElementType::f32, ElementType::u32},
    .supports_batch = true,
    .is_default_for_files = true,
    .size_syntax = "N or MxNxK",
    .size_lengths = {1, 3},
    .dimension_count = 3,
    .default_size = {512},
    .self_test_size = {67},
    .size_steps = {{4}, {16}, {64}, {128}, {256}, {512}, {1024}, {2048}, {4096}, {8192}},
    .make_shape =
        [](const ProblemSize& size) { return Shape{.m = size.front(), .n = size[size.size() / 2], .k = size.back()}; },
    .make_shape_from_inputs = make_matmul_shape,
    .get_size = [](const Shape& shape) { return ProblemSize{shape.m, shape.n, shape.k}; },
    .get_short_size = get_matmul_short_size,
    .estimate_shape = estimate_matmul_shape,
    .describe_arrays = describe_matmul_arrays,
    .get_scalars = get_matmul_scalars,
    .count_flops = [](const Shape& shape) { return 2 * static_cast<double>(shape.get_element_count() * shape.k); },
    .count_terms_per_output = [](const Shape& shape) { return shape.k; },
    .partition = [](const Shape& shape,
                    size_t count) { return (shape.batch > 1 ? partition_batch : partition_rows)(shape, count); },
    .get_max_pipeline_depth = get_matmul_pipeline_depth,
    .verify = verify_matmul<default_max_recomputed_terms>,
    .find_mismatches = find_matmul_mismatches,
    .inexact_types = {ElementType::f32},
    .get_edge_cases = get_matmul_edge_cases,
    // Recomputing a larger product for each result would hide the difference between a slow method and a fast one.
    .verify_animated = verify_matmul<size_t{1} << 21>,
};

}  // namespace gpuworth
