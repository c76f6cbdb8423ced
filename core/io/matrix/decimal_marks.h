#pragma once

#include <optional>

#include "core/io/matrix/cells.h"
#include "core/io/matrix/text_file.h"

namespace gpuworth {

/// Watches a file's points and commas, since either can also group thousands: 1,234 has two readings.
class DecimalMarks {
 public:
  void see(const Cell& cell, size_t offset, size_t column) {
    if (cell.has_decimal_comma) return see_comma(cell, offset, column);
    if (!has_sure_point_ && cell.text.find('.') != std::string_view::npos) see_point(cell);
  }
  /// Takes in what was seen later in the file.
  void add(const DecimalMarks& later);
  /// Why the commas cannot be taken for decimal ones, if so.
  [[nodiscard]] std::optional<TextFault> doubt(char separator) const;
  /// Whether the points could all be grouping thousands, in a file whose separator suggests so.
  [[nodiscard]] bool has_doubtful_points(char separator) const {
    return separator == ';' && has_point_ && !has_sure_point_;
  }

 private:
  void see_point(const Cell& cell);
  void see_comma(const Cell& cell, size_t offset, size_t column);

  std::optional<TextFault> first_comma_;
  bool has_point_ = false;
  bool has_sure_comma_ = false;  ///< One that cannot be grouping thousands.
  bool has_sure_point_ = false;
};

}  // namespace gpuworth
