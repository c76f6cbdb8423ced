#include "core/io/matrix/table_warnings.h"

#include <ranges>

namespace gpuworth {
namespace {

/// 05 is seldom a number of its own.
bool has_zero_padded_cell(const SampleRow& row) {
  return std::ranges::any_of(std::span(row.cells).subspan(1), [](const Cell& cell) {
    return cell.text.starts_with('0') && is_digits(cell.text.substr(1, 1));
  });
}

/// Whether spaces could group thousands, in a line such as 1 234,5 or one with tabs between its numbers.
bool could_have_spaced_groups(const SampleRow& row) {
  if (row.line.find_first_of(",\t") == std::string_view::npos) return false;
  return std::ranges::any_of(row.line | std::views::split('\t'),
                             [](auto field) { return has_digit_groups({field.begin(), field.end()}, ' '); });
}

/// Whether single spaces also give every row the same width, with different cells empty, as pandas writes NaN.
bool could_have_empty_cells(std::span<const SampleRow> rows) {
  const auto find_empty_cells = [](const SampleRow& row) {
    std::vector<bool> is_empty;
    for (const auto field : row.line | std::views::split(' ')) is_empty.push_back(field.empty());
    return is_empty;
  };
  const std::vector<bool> first = find_empty_cells(rows[0]);
  return std::ranges::all_of(rows,
                             [&](const SampleRow& row) { return find_empty_cells(row).size() == first.size(); }) &&
         std::ranges::any_of(rows, [&](const SampleRow& row) { return find_empty_cells(row) != first; });
}

bool has_row_counter(std::span<const SampleRow> rows, size_t first) {
  return rows.size() > 2 &&
         std::ranges::all_of(rows, [&](const SampleRow& row) { return row.cells[0].text == std::to_string(first++); });
}

}  // namespace

void check_ambiguous_commas(const TableSample& sample, const RowLayout& layout, Notices& warnings) {
  if (layout.dialect.separator != ',' || layout.width < 2 || layout.width != sample.rows[0].get_width()) return;
  if (sample.options.columns || sample.has_heading_of_width(layout.width)) return;
  const auto padded = std::ranges::find_if(sample.rows, has_zero_padded_cell);
  const bool could_group =
      std::ranges::all_of(sample.rows, [](const SampleRow& row) { return has_digit_groups(row.line, ','); });
  if (could_group && padded != sample.rows.end()) {
    sample.text.refuse({sample.get_offset(*padded), 0,
                        fmt::format("{} looks like one number; give --decimal , for decimal commas or --columns 1-{} "
                                    "for columns, or save the file without thousands separators",
                                    excerpt(padded->line), layout.width)});
  }
  const bool could_be_decimal = layout.width == 2 && padded != sample.rows.end() && sample.options.decimal_mark == 0 &&
                                std::ranges::none_of(sample.rows, [](auto& row) { return row.line.contains('.'); });
  if (!could_group && !could_be_decimal) return;
  warnings.push_back(sample.format_warning(
      fmt::format("read {} as {} columns, though each line could be one number; for decimal commas, give --decimal ,",
                  excerpt(sample.rows[0].line), layout.width)));
}

void warn_of_ambiguities(const TableSample& sample, const RowLayout& layout, Extent extent, Notices& warnings) {
  const SampleRow& first = sample.rows[0];
  const auto warn_if = [&](bool condition, std::string_view message) {
    if (condition) warnings.push_back(sample.format_warning(message));
  };
  if (layout.dialect.separator == ' ') {
    warn_if(std::ranges::all_of(sample.rows, could_have_spaced_groups),
            fmt::format("read {} as {} columns, though its spaces could group thousands", excerpt(first.line),
                        extent.columns));
    warn_if(could_have_empty_cells(sample.rows), "read each run of spaces as one; write nan for a missing value");
  }
  if (sample.options != TableOptions{} || layout.get_role(0) != ColumnRole::value) return;
  warn_if(extent.columns > 1 && (has_row_counter(sample.rows, 0) || has_row_counter(sample.rows, 1)),
          fmt::format("read the first column as numbers; if it only counts the rows, give --columns 2-{}",
                      first.get_width()));
  warn_if(
      first.get_width() == 2 && first.cells[0].text == std::to_string(extent.rows - 1) && first.cells[1].text == "2",
      fmt::format("read the first row, {}, as numbers; if it is the size, give --header yes", excerpt(first.line)));
  // MATLAB's matrices have commas between columns and semicolons between rows.
  warn_if(
      layout.dialect.separator == ';' && (extent.rows == 1 || extent.columns == 1) && first.cells[0].has_decimal_comma,
      fmt::format("read the commas in {} as decimal commas", excerpt(first.line)));
}

}  // namespace gpuworth
