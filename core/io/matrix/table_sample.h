#pragma once

#include <vector>

#include "core/io/matrix/cells.h"

/// The first lines of a text table, from which its layout is decided.
namespace gpuworth {

enum class CellKind : uint8_t {
  empty,
  number,
  nonfinite,
  missing,    ///< NA, #N/A, ***** and the like.
  malformed,  ///< A number in an unsupported format: < 0.5, (1.5), 4%, 1.234,5.
  text,
};

struct SampleRow {
  std::string_view line;
  std::vector<CellKind> kinds;  ///< Without trailing empty cells.
  std::vector<Cell> cells;      ///< Only the first 32.
  size_t cell_count = 0;        ///< With trailing empty cells.

  [[nodiscard]] size_t get_width() const { return kinds.size(); }
  [[nodiscard]] CellKind get_kind(size_t column) const {
    return column < kinds.size() ? kinds[column] : CellKind::empty;
  }
  [[nodiscard]] size_t count_kind(CellKind kind) const { return std::ranges::count(kinds, kind); }
  [[nodiscard]] size_t count_numbers() const { return count_kind(CellKind::number) + count_kind(CellKind::nonfinite); }
  [[nodiscard]] size_t count_leading_empty_cells() const {
    return std::ranges::find_if(kinds, [](CellKind kind) { return kind != CellKind::empty; }) - kinds.begin();
  }
};

/// At most `max_count` lines that have a cell.
std::vector<std::string_view> sample_lines(std::string_view text, char separator, size_t max_count = 1024);
std::vector<SampleRow> sample_rows(std::string_view text, TableDialect dialect);
char detect_separator(std::string_view text, char decimal_mark);

}  // namespace gpuworth
