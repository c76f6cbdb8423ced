#pragma once

#include <string>
#include <vector>

namespace gpuworth {

/// Text in aligned columns. A row with fewer cells than the header lets its last one run on.
class Table {
 public:
  /// A title that starts with '>' aligns its column to the right.
  explicit Table(std::vector<std::string> titles);

  /// Escapes the control characters of the cells.
  void add(std::vector<std::string> cells);
  [[nodiscard]] std::string text() const;

  /// The titles come first.
  [[nodiscard]] const std::vector<std::vector<std::string>>& get_rows() const { return rows_; }
  [[nodiscard]] size_t get_column_count() const { return to_the_right_.size(); }
  [[nodiscard]] bool is_right_aligned(size_t column) const { return to_the_right_.at(column); }

 private:
  std::vector<bool> to_the_right_;
  std::vector<std::vector<std::string>> rows_;
};

}  // namespace gpuworth
