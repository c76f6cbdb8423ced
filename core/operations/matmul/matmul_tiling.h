#pragma once

#include "core/base/units.h"
#include "core/operations/matmul/matmul_check.h"

namespace gpuworth {

/// The verifier works on tiles of at most these sizes, so its memory does not grow with any dimension.
constexpr size_t max_reference_columns = 8192;
constexpr size_t max_projection_side = 32'768;

/// Splits [0, `length`) into the fewest tiles of at most `max_size`, all of about the same size.
struct Tiling {
  Tiling(size_t total_length, size_t max_size)
      : length(total_length), size(divide_up(length, divide_up(length, max_size))), count(divide_up(length, size)) {}

  [[nodiscard]] Range get_range(size_t tile) const { return {tile * size, std::min(size, length - tile * size)}; }

  size_t length;
  size_t size;
  size_t count;
};

/// The tiles of a batch's output that are projected independently, in row-major order.
struct ProjectionTiling {
  explicit ProjectionTiling(const Shape& shape)
      : rows(shape.m, max_projection_side),
        columns(shape.n, max_projection_side),
        count(shape.batch * rows.count * columns.count),
        count_per_task(Product<float>::rows_a_task(rows.size * columns.size)) {}

  /// Rows are numbered through the whole batch.
  [[nodiscard]] Range get_rows(size_t tile) const {
    const size_t row_tile = tile / columns.count;
    const Range range = rows.get_range(row_tile % rows.count);
    return {row_tile / rows.count * rows.length + range.offset, range.size};
  }
  [[nodiscard]] Range get_columns(size_t tile) const { return columns.get_range(tile % columns.count); }

  Tiling rows;
  Tiling columns;
  size_t count;
  size_t count_per_task;
};

}  // namespace gpuworth
