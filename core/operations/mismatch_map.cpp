#include "core/operations/mismatch_map.h"

#include <algorithm>
#include <bit>

#include "core/base/parallel.h"
#include "core/base/units.h"

namespace gpuworth {
namespace {

constexpr size_t max_map_side = 128;
constexpr size_t max_recomputed_terms = size_t{1} << 29;

/// The cell whose span, as `Preview` counts them, holds `index`.
size_t find_cell(size_t index, size_t cell_count, size_t element_count) {
  return ((index + 1) * cell_count - 1) / element_count;
}

}  // namespace

SharedPreview make_mismatch_map(const Shape& shape, const Operands& operands, Subnormals subnormals,
                                size_t reported_index) {
  const auto find_mismatches = shape.operation->find_mismatches;
  if (find_mismatches == nullptr) return nullptr;
  const Extent output = describe_arrays(shape).outputs.front().extent;
  const Extent whole{1, output.batch * output.rows, output.columns};
  Preview map{ElementType::f32, whole, std::min(whole.rows, max_map_side), std::min(whole.columns, max_map_side), {}};
  map.cells.resize(map.rows * map.columns);
  const size_t terms_per_output = count_terms_per_output(shape);
  const size_t row_step =
      terms_per_output > 1 ? divide_up(whole.elements() * terms_per_output, max_recomputed_terms) : 1;
  parallel_ranges(map.rows, 1, [&](size_t cell_row, size_t /*end*/) {
    std::vector<size_t> mismatch_counts(map.columns);
    size_t row_count = 0;
    // From the last row up, since the edge is where kernels go wrong.
    for (size_t remaining = map.source_row(cell_row + 1) - map.source_row(cell_row); remaining > 0;
         remaining -= std::min(remaining, row_step), ++row_count) {
      find_mismatches(shape, operands, subnormals, map.source_row(cell_row) + remaining - 1,
                      [&](size_t column) { ++mismatch_counts[find_cell(column, map.columns, whole.columns)]; });
    }
    for (size_t column = 0; column < map.columns; ++column) {
      const size_t element_count = row_count * (map.source_column(column + 1) - map.source_column(column));
      map.cells[cell_row * map.columns + column] =
          std::bit_cast<uint32_t>(static_cast<float>(mismatch_counts[column]) / static_cast<float>(element_count));
    }
  });

  map.cells[find_cell(reported_index / whole.columns, map.rows, whole.rows) * map.columns +
            find_cell(reported_index % whole.columns, map.columns, whole.columns)] =
      std::bit_cast<uint32_t>(reported_mismatch_value);
  return std::make_shared<const Preview>(std::move(map));
}

}  // namespace gpuworth
