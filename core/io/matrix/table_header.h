#pragma once

#include <fmt/core.h>

#include "core/io/matrix/table_sample.h"
#include "core/io/matrix/text_numbers.h"

namespace gpuworth {

/// The sampled lines, split into the titles and header, and the data rows.
struct TableSample {
  const TextFile& text;
  const Passage& opening;
  const TableOptions& options;
  TableDialect dialect;
  std::span<const SampleRow> headings;
  std::span<const SampleRow> rows;

  [[nodiscard]] size_t get_offset(const SampleRow& row) const { return opening.offset_of(row.line); }
  [[nodiscard]] bool is_selected(size_t column) const {
    return !options.columns || (column + 1 >= options.columns->first && column < options.columns->last);
  }
  [[nodiscard]] bool has_heading_of_width(size_t width) const {
    return std::ranges::count(headings, width, &SampleRow::get_width) > 0;
  }
  [[nodiscard]] std::string format_warning(std::string_view message) const {
    return fmt::format("{}: {}", text.file().name(), message);
  }
};

/// Moves the titles and the header from `sample.rows` to `sample.headings`, and leaves at least one row.
void split_headings(TableSample& sample, Notices& warnings);
/// How many leading columns the header or quotes mark as row labels, even if they hold numbers.
size_t count_index_columns(const TableSample& sample);

}  // namespace gpuworth
