#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "core/problem/source.h"

namespace gpuworth {

/// An operand made small enough to send to the window and to keep in a result file. A picture is
/// averaged down. A matrix, or the first of a batch, is sampled, so that each cell is a true value.
struct Preview {
  ElementType type = ElementType::f32;
  Extent source;
  size_t rows = 0;
  size_t columns = 0;
  std::vector<uint32_t> cells;  ///< RGBA bytes, or the bits of a number.

  [[nodiscard]] size_t source_row(size_t row) const { return row * source.rows / rows; }
  [[nodiscard]] size_t source_column(size_t column) const { return column * source.columns / columns; }
  /// The number in a cell of a matrix.
  [[nodiscard]] double value(size_t cell) const;

  bool operator==(const Preview&) const = default;
};

using SharedPreview = std::shared_ptr<const Preview>;

SharedPreview make_preview(const Source& source);

}  // namespace gpuworth
