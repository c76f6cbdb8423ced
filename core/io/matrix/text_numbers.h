#pragma once

#include "core/io/matrix/cells.h"
#include "core/io/matrix/conversion.h"
#include "core/io/matrix/text_file.h"

namespace gpuworth {

enum class ColumnRole : uint8_t {
  value,
  label,       ///< Skipped, and must hold no number.
  empty,       ///< Likewise.
  index,       ///< Row labels that may be numbers.
  unselected,  ///< Outside --columns.
};

/// Where the numbers stand in each line of a text.
struct RowLayout {
  TableDialect dialect{};
  std::vector<ColumnRole> roles{};
  ColumnRole trailing_role = ColumnRole::value;  ///< Of the columns past `roles`.
  size_t width = 0;                              ///< Numbers in a line; 0 allows any count.
  bool is_table = false;                         ///< If not, a Matrix Market array.
  size_t header_hint_end = 0;                    ///< An error before this offset could be due to a header.

  [[nodiscard]] ColumnRole get_role(size_t column) const {
    return column < roles.size() ? roles[column] : trailing_role;
  }
};

/// A low estimate for a huge table, whose rows take long to count. 0 for a small or a faulty one.
size_t sampled_row_count(const TextFile& text, const RowLayout& layout, ElementType type);

/// Checks every line of `text`, and gives all its numbers as one row.
/// The first 64 MiB of numbers are kept; the rest are parsed again when they are read.
/// `skipped_rows` are those above `text`, to be reported with its own.
Source read_numbers(const TextFile& text, const RowLayout& layout, ElementType type, Notices& notices,
                    SkippedRows skipped_rows = {});

[[noreturn]] void refuse_cell(const Passage& passage, const Cell& cell, size_t column, ElementType type);

/// The cell's number. Throws a `TextFault` if it has none that fits `type`.
inline double checked_number(const Passage& passage, const Cell& cell, size_t column, ElementType type) {
  if (!cell.number || !fits(*cell.number, type)) refuse_cell(passage, cell, column, type);
  return *cell.number;
}

}  // namespace gpuworth
