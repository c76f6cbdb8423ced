// CSV, TSV and whitespace text: selects the columns of values, and reports everything that it skips.

#include <fmt/ranges.h>

#include <algorithm>

#include "core/base/error.h"
#include "core/io/matrix/cut_number.h"
#include "core/io/matrix/octave.h"
#include "core/io/matrix/table_warnings.h"

namespace gpuworth {
namespace {

/// From the first line that is no comment, and long enough to reach past a header that fills a passage.
Passage read_opening(const TextFile& text) {
  Passage opening;
  size_t index = 0;
  while (index < text.passage_count() && sample_lines(opening.text, ',', 1).empty()) opening = text.next_passage(index);
  if (sample_lines(opening.text, ',', 8).size() < 8) opening.text += text.next_passage(index).text;
  return opening;
}

/// A column with text and no number is labels. One with only missing or malformed numbers is values, and is rejected.
std::vector<ColumnRole> classify_columns(std::span<const SampleRow> rows) {
  const auto get_bit = [](CellKind kind) { return 1U << static_cast<unsigned>(kind); };
  std::vector<uint8_t> kind_masks(rows[0].cell_count);
  for (const SampleRow& row : rows) {
    kind_masks.resize(std::max(kind_masks.size(), row.get_width()));
    for (size_t column = 0; column < row.get_width(); ++column) kind_masks[column] |= get_bit(row.kinds[column]);
  }
  std::vector<ColumnRole> roles(kind_masks.size(), ColumnRole::value);
  for (size_t column = 0; column < roles.size(); ++column) {
    const unsigned mask = kind_masks[column];
    if ((mask & ~get_bit(CellKind::empty)) == 0) roles[column] = ColumnRole::empty;
    if ((mask & get_bit(CellKind::text)) != 0 && (mask & get_bit(CellKind::number)) == 0) {
      roles[column] = ColumnRole::label;
    }
  }
  return roles;
}

/// An empty column between values, or one that the header names, is missing values and not a spreadsheet's margin.
void reject_empty_value_columns(const TableSample& sample, const std::vector<ColumnRole>& roles) {
  const size_t first = std::ranges::find(roles, ColumnRole::value) - roles.begin();
  const size_t end = roles.rend() - std::find(roles.rbegin(), roles.rend(), ColumnRole::value);
  const SampleRow* header = sample.headings.empty() ? nullptr : &sample.headings.back();
  if (header != nullptr && (end == 0 || header->get_kind(end - 1) == CellKind::empty)) header = nullptr;
  for (size_t column = 0; column < roles.size(); ++column) {
    if (roles[column] != ColumnRole::empty) continue;
    const bool is_named = header != nullptr && header->get_kind(column) != CellKind::empty;
    if (!is_named && !sample.options.columns && (column < first || column >= end)) continue;
    sample.text.refuse({sample.get_offset(sample.rows[0]), column + 1,
                        fmt::format("the cell is empty{}; --columns FIRST-LAST selects the columns to read",
                                    is_named ? ", in a column that the header names" : "")});
  }
}

RowLayout select_columns(const TableSample& sample) {
  const SampleRow& first_row = sample.rows[0];
  RowLayout layout{.dialect = sample.dialect, .roles = classify_columns(sample.rows), .is_table = true};
  std::vector<ColumnRole>& roles = layout.roles;
  if (const auto range = sample.options.columns) {
    if (range->last > first_row.cell_count) {
      sample.text.refuse({sample.get_offset(first_row), 0,
                          fmt::format("--columns is {}, but the row has {}", format_column_range(*range),
                                      format_count(first_row.cell_count, "column"))});
    }
    roles.resize(range->last);
    std::fill_n(roles.begin(), range->first - 1, ColumnRole::unselected);
    layout.trailing_role = ColumnRole::unselected;
  } else {
    std::fill_n(roles.begin(), std::min(count_index_columns(sample), roles.size()), ColumnRole::index);
    // The first row sets the width, so a longer row is the one that is reported.
    const auto row_end = roles.begin() + static_cast<ptrdiff_t>(first_row.cell_count);
    if (std::find(roles.begin(), row_end, ColumnRole::value) != row_end) {
      roles.erase(std::find(row_end, roles.end(), ColumnRole::value), roles.end());
    }
  }
  layout.width = std::ranges::count(roles, ColumnRole::value);
  if (layout.width == 0) {
    sample.text.refuse({sample.get_offset(first_row), 0,
                        "no column of numbers is left to read; --columns FIRST-LAST selects the columns"});
  }
  reject_empty_value_columns(sample, roles);
  if (!sample.options.header && !sample.has_heading_of_width(first_row.get_width()) && sample.rows.size() > 1) {
    const SampleRow& last = sample.rows[sample.rows[1].get_width() == first_row.get_width() ? 0 : 1];
    layout.header_hint_end = sample.get_offset(last) + last.line.size();
  }
  return layout;
}

void warn_of_skipped_headings(const TableSample& sample, const RowLayout& layout, Notices& warnings) {
  if (sample.headings.empty()) return;
  const SampleRow& first = sample.headings[0];
  warnings.push_back(sample.format_warning(
      fmt::format("skipped {} as a header, from line {}: {}", format_count(sample.headings.size(), "line"),
                  sample.text.line_at(sample.get_offset(first)), excerpt(first.line))));
  if (!sample.options.header && sample.headings.back().count_kind(CellKind::text) == 0 &&
      sample.headings.back().count_numbers() > 0) {
    warnings.back() += "; if its numbers are a data row, give --header no";
  }
  // A missing column, or a decimal comma taken for a separator.
  const size_t name_count = sample.headings.back().get_width();
  const size_t width = sample.rows[0].get_width();
  if (width == layout.width && layout.roles.size() == width && (name_count > width || name_count + 1 == width)) {
    warnings.push_back(sample.format_warning(
        fmt::format("the header has {}, and the rows have {}", format_count(name_count, "column"), width)));
    if (name_count == 1 && layout.dialect.separator == ',') warnings.back() += "; for decimal commas, give --decimal ,";
  }
}

void warn_of_skipped_columns(const TableSample& sample, const RowLayout& layout, Notices& warnings) {
  std::vector<size_t> labels;
  for (size_t column = 0; column < layout.roles.size(); ++column) {
    const ColumnRole role = layout.roles[column];
    if (role == ColumnRole::label || role == ColumnRole::index) labels.push_back(column + 1);
  }
  if (!labels.empty()) {
    const auto listed = std::span(labels).first(std::min<size_t>(labels.size(), 20));
    warnings.push_back(
        sample.format_warning(fmt::format("skipped {} as row labels: {} {}{}", format_count(labels.size(), "column"),
                                          labels.size() == 1 ? "column" : "columns", fmt::join(listed, ", "),
                                          listed.size() < labels.size() ? "..." : "")));
  }
  if (const auto empty = std::ranges::find(layout.roles, ColumnRole::empty); empty != layout.roles.end()) {
    warnings.push_back(sample.format_warning(
        fmt::format("skipped {}, the first being column {}; write nan for a missing value",
                    format_count(std::ranges::count(layout.roles, ColumnRole::empty), "empty column"),
                    empty - layout.roles.begin() + 1)));
  }
}

SkippedRows find_skipped_rows_above(const TableSample& sample) {
  const size_t end = sample.get_offset(sample.rows[0]) - sample.opening.offset;
  CellReader reader(std::string_view(sample.opening.text).substr(0, end), sample.dialect);
  while (reader.next_line()) continue;
  SkippedRows skipped;
  skipped.add(reader.get_skipped_rows(), sample.opening.offset);
  skipped.rules = {};
  return skipped;
}

void require_likely_to_fit(const TextFile& body, const RowLayout& layout, ElementType type, const EarlyCheck& check) {
  const Extent extent{1, sampled_row_count(body, layout, type), layout.width};
  if (extent.rows == 0) return;
  try {
    require_fits("the table", type, extent);
    if (check) check(extent);
  } catch (const InputError& error) {
    throw InputError("{}: by a sample, {}", body.file().path(), error.what());
  }
}

}  // namespace

MatrixFile open_table(const SharedFile& file, ElementType type, const TableOptions& options, const EarlyCheck& check) {
  const TextFile whole(file);
  require_plain_if_octave(whole);
  const Passage opening = read_opening(whole);
  const TableDialect dialect{detect_separator(opening.text, options.decimal_mark), options.decimal_mark};
  const std::vector<SampleRow> rows = sample_rows(opening.text, dialect);
  if (rows.empty()) throw InputError("{}: there are no numbers in it", file->path());

  TableSample sample{whole, opening, options, dialect, {}, rows};
  Notices warnings;
  split_headings(sample, warnings);
  const RowLayout layout = select_columns(sample);
  warn_of_skipped_headings(sample, layout, warnings);
  warn_of_skipped_columns(sample, layout, warnings);
  check_ambiguous_commas(sample, layout, warnings);

  const TextFile body(file, sample.get_offset(sample.rows[0]));
  require_likely_to_fit(body, layout, type, check);
  Source source = read_numbers(body, layout, type, warnings, find_skipped_rows_above(sample));
  require_whole_last_number(body, layout);
  source.extent = {1, source.extent.columns / layout.width, layout.width};
  require_fits(file->path(), type, source.extent);
  warn_of_ambiguities(sample, layout, source.extent, warnings);
  const auto load = [source, warnings](Notices& notices) {
    notices.insert(notices.end(), warnings.begin(), warnings.end());
    return source;
  };
  return {.extent = source.extent, .load = load, .is_table = true};
}

}  // namespace gpuworth
