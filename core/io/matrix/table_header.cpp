// Decides which lines precede the data rows, and whether they mark a column of row labels.

#include "core/io/matrix/table_header.h"

#include <ranges>

#include "core/base/error.h"

namespace gpuworth {
namespace {

using SampleRows = std::span<const SampleRow>;

/// How much a column resembles row labels, in ascending order.
enum class IndexEvidence { none, sorted_or_integer, distinct_integers, consecutive_integers, text };

IndexEvidence assess_index_column(SampleRows rows, size_t column) {
  std::vector<double> values;
  bool has_only_integers = true;
  for (const SampleRow& row : rows) {
    if (column >= row.cells.size()) continue;
    const Cell& cell = row.cells[column];
    if (!cell.number || row.kinds[column] != CellKind::number || cell.is_marked_as_text()) continue;
    values.push_back(*cell.number);
    has_only_integers = has_only_integers && is_digits(cell.text);
  }
  if (2 * values.size() < rows.size()) return IndexEvidence::text;
  if (!has_only_integers) {
    const bool is_sorted = std::ranges::is_sorted(values) || std::ranges::is_sorted(values, std::greater{});
    return is_sorted ? IndexEvidence::sorted_or_integer : IndexEvidence::none;
  }
  const auto is_gap = [](double value, double next) { return next != value + 1; };
  if (values.size() > 1 && std::ranges::adjacent_find(values, is_gap) == values.end()) {
    return IndexEvidence::consecutive_integers;
  }
  std::ranges::sort(values);
  return std::ranges::adjacent_find(values) == values.end() ? IndexEvidence::distinct_integers
                                                            : IndexEvidence::sorted_or_integer;
}

bool has_unquoted_number(const SampleRow& row) {
  return std::ranges::any_of(row.cells, [](const Cell& cell) { return cell.number && !cell.is_marked_as_text(); });
}

bool is_one_cell_shorter(const SampleRow& header, const SampleRow& row) {
  // An odd count of quotes is part of a header cell that spans lines.
  return header.get_width() + 1 == row.get_width() && header.cell_count + 1 == row.cell_count &&
         header.count_kind(CellKind::empty) == 0 && std::ranges::count(header.line, '"') % 2 == 0;
}

/// The count of empty cells before the names of `header`, if `rows` fill some of those columns; otherwise 0.
size_t count_corner_cells(const SampleRow& header, SampleRows rows) {
  const size_t corner = header.count_leading_empty_cells();
  const size_t margin = std::ranges::min(rows | std::views::transform(&SampleRow::count_leading_empty_cells));
  const bool is_corner = corner > margin && header.get_width() >= std::max(rows[0].get_width(), 2 * corner - margin);
  return is_corner ? corner : 0;
}

/// Compares the leading lines with a reference row: the last sampled one that has a number.
class HeadingParser {
 public:
  HeadingParser(TableSample& sample, const SampleRow& reference) : sample_(sample), reference_(reference) {
    for (size_t column = 0; column < reference.get_width(); ++column) {
      if (reference.kinds[column] != CellKind::empty) ++(is_value_column(column) ? value_count_ : label_count_);
    }
  }

  void parse_headings(Notices& warnings) {
    skip_text_headings();
    if (sample_.options.header == HeaderMode::no || sample_.has_heading_of_width(reference_.get_width())) return;
    const auto is_wide = [&](const SampleRow& row) { return row.get_width() + 1 >= reference_.get_width(); };
    const bool is_required = sample_.options.header && std::ranges::none_of(sample_.headings, is_wide);
    if (sample_.rows.data() == &reference_) {
      if (!is_required) return;
      sample_.text.refuse(
          {sample_.get_offset(reference_), 0, "with --header yes, no row of numbers follows this line"});
    }
    if (!is_required && !is_marked_header() && !is_numeric_header(warnings)) return;
    consume_rows(1);
    skip_text_headings();
  }

 private:
  struct CellCounts {
    size_t numbers = 0, missing = 0, malformed = 0, words = 0;
  };

  [[nodiscard]] bool is_value_column(size_t column) const {
    return sample_.is_selected(column) && reference_.get_kind(column) != CellKind::text;
  }

  /// `words` excludes those in label columns.
  [[nodiscard]] CellCounts count_cells(const SampleRow& row) const {
    CellCounts counts;
    for (size_t column = 0; column < row.get_width(); ++column) {
      if (!sample_.is_selected(column)) continue;
      const CellKind kind = row.kinds[column];
      if (kind == CellKind::number || kind == CellKind::nonfinite) ++counts.numbers;
      if (!is_value_column(column)) continue;
      if (kind == CellKind::missing) ++counts.missing;
      if (kind == CellKind::malformed) ++counts.malformed;
      // A lone cell such as 12kg is a value with a typo as often as a name.
      if (kind == CellKind::text)
        ++(value_count_ == 1 && starts_with_digit(row, column) ? counts.malformed : counts.words);
    }
    return counts;
  }

  static bool starts_with_digit(const SampleRow& row, size_t column) {
    return column < row.cells.size() && is_digits(row.cells[column].text.substr(0, 1));
  }
  static bool starts_with_text(const SampleRow& row) {
    return row.get_kind(row.count_leading_empty_cells()) == CellKind::text;
  }

  /// Whether the line cannot be a data row, not even one with invalid or missing values.
  [[nodiscard]] bool is_text_heading(const SampleRow& row) const {
    const auto [numbers, missing, malformed, words] = count_cells(row);
    const bool has_table_width = row.get_width() == reference_.get_width();
    if (has_table_width && sample_.options.header == HeaderMode::no) return false;
    // Fortran fills overflowed fields with asterisks, which keeps the length of the line.
    if (row.line.find_first_not_of("* ") == std::string_view::npos && row.get_width() == 1) {
      return !has_table_width && row.line.size() != reference_.line.size();
    }
    const bool could_align = has_table_width || label_count_ > 0;
    if (numbers > 0) return !could_align && starts_with_text(row) && words >= numbers;
    if (words > 0) return !could_align || (malformed < words && missing <= words);
    return missing + malformed == 0 && starts_with_text(row) && row.cell_count < reference_.get_width();
  }

  void skip_text_headings() {
    for (size_t index = 0; &sample_.rows[index] != &reference_;) {
      const SampleRow& row = sample_.rows[index];
      const bool has_table_width = row.get_width() == reference_.get_width();
      // An incomplete row that starts with text is a title only if a full header follows it.
      if (is_text_heading(row) && (index == 0 || row.get_width() + 1 >= reference_.get_width())) {
        consume_rows(std::exchange(index, 0) + 1);
      } else if (!has_table_width && starts_with_text(row) && count_cells(row).numbers < value_count_) {
        ++index;
      } else {
        return;
      }
    }
  }

  /// Whether a header is marked by quotes, by an empty corner cell, or by being one cell shorter than the rows.
  [[nodiscard]] bool is_marked_header() const {
    const SampleRow& row = sample_.rows[0];
    const SampleRows below = sample_.rows.subspan(1);
    const size_t margin = row.count_leading_empty_cells();
    if (row.count_kind(CellKind::missing) > 0 || row.count_kind(CellKind::empty) > margin) return false;
    const auto names = std::span(row.cells).subspan(std::min(margin, row.cells.size()));
    if (!names.empty() && std::ranges::all_of(names, &Cell::is_marked_as_text) &&
        row.count_kind(CellKind::malformed) == 0 && has_unquoted_number(below[0])) {
      return true;
    }
    if (count_corner_cells(row, below) > 0) {
      const auto is_filled = [&](const SampleRow& other) { return other.get_kind(margin - 1) != CellKind::empty; };
      return std::ranges::all_of(below, is_filled) && assess_index_column(below, margin - 1) != IndexEvidence::none;
    }
    return row.get_width() > 1 && is_one_cell_shorter(row, below[0]) && is_one_cell_shorter(row, reference_) &&
           reference_.kinds.back() != CellKind::text && !(starts_with_text(row) && label_count_ > 0) &&
           assess_index_column(below, 0) >= IndexEvidence::consecutive_integers;
  }

  [[nodiscard]] std::vector<Cell> get_number_cells(const SampleRow& row) const {
    std::vector<Cell> cells;
    for (size_t column = 0; column < row.cells.size(); ++column) {
      if (is_value_column(column) && row.kinds[column] == CellKind::number) cells.push_back(row.cells[column]);
    }
    return cells;
  }

  /// Handles pandas' default names 0, 1, 2... and years, which no mark distinguishes from data.
  bool is_numeric_header(Notices& warnings) const {
    const SampleRow& row = sample_.rows[0];
    const std::vector<Cell> names = get_number_cells(row);
    if (names.size() < std::min<size_t>(value_count_, 16) || names.empty()) return false;
    const auto counts_from = [&](size_t first) {
      return std::ranges::all_of(names, [&](const Cell& cell) { return cell.text == std::to_string(first++); });
    };
    const auto is_year = [](const Cell& cell) {
      return is_digits(cell.text) && cell.number >= 1900 && cell.number <= 2100;
    };
    const bool has_years = names.size() > 1 && std::ranges::all_of(names, is_year) &&
                           !std::ranges::all_of(get_number_cells(reference_), is_year);
    if (!has_years && !counts_from(0) && !(label_count_ > 0 && names.size() > 2 && counts_from(1))) return false;
    if (sample_.options.header) return true;

    bool has_integer = false;
    bool has_integral_float = false;
    for (const SampleRow& other : sample_.rows.subspan(1)) {
      for (const Cell& cell : get_number_cells(other)) {
        has_integer = has_integer || cell.text.find_first_not_of("+-0123456789") == std::string_view::npos;
        has_integral_float = has_integral_float || cell.text.ends_with(".0") || cell.text.ends_with(",0");
      }
    }
    const bool differs_in_format = counts_from(0) && names.size() > 1 && !has_integer;
    // A program that writes 2.0 in every other row did not write 0,1,2 as values.
    if (differs_in_format && has_integral_float && label_count_ == 0) return true;
    if (has_years || (differs_in_format && (names.size() > 2 || has_integral_float))) {
      sample_.text.refuse({sample_.get_offset(row), 0,
                           excerpt(row.line) + " could be a header or a data row; give --header yes or --header no"});
    }
    warnings.push_back(sample_.format_warning(
        fmt::format("read the first row, {}, as numbers; if it is a header, give --header yes", excerpt(row.line))));
    return false;
  }

  void consume_rows(size_t count) {
    sample_.headings = {sample_.rows.data() - sample_.headings.size(), sample_.headings.size() + count};
    sample_.rows = sample_.rows.subspan(count);
  }

  TableSample& sample_;
  const SampleRow& reference_;
  size_t value_count_ = 0;
  size_t label_count_ = 0;
};

/// Whether a last heading that is one cell shorter than the rows is a header, and not a title of as many words.
bool is_short_header(const TableSample& sample) {
  const SampleRow& header = sample.headings.back();
  const SampleRow& row = sample.rows[0];
  const char separator = sample.dialect.separator;
  if (!is_one_cell_shorter(header, row)) return false;
  if (separator != ' ' && sample.has_heading_of_width(row.get_width())) return false;
  if (sample.options.header) return sample.options.header == HeaderMode::yes;
  const IndexEvidence evidence = assess_index_column(sample.rows, 0);
  const bool could_be_prose = !header.cells[0].is_quoted && header.count_kind(CellKind::text) > 0 &&
                              (separator == ' ' || header.get_width() == 1 || header.line.contains(", "));
  // In "1,5" under a single name, the comma could be the decimal mark.
  const bool could_be_one_number = separator == ',' && row.get_width() == 2 && !row.line.contains('.');
  if (evidence == IndexEvidence::text) return true;
  if (could_be_prose && evidence < IndexEvidence::distinct_integers) return false;
  if (could_be_prose ? evidence == IndexEvidence::consecutive_integers && !could_be_one_number
                     : evidence != IndexEvidence::none) {
    return true;
  }
  sample.text.refuse({sample.get_offset(header), 0,
                      fmt::format("{} is one cell shorter than the rows; give --header yes if column 1 holds row "
                                  "labels, or --header no if it holds values{}",
                                  excerpt(header.line), could_be_one_number ? ", or --decimal , for one column" : "")});
}

}  // namespace

void split_headings(TableSample& sample, Notices& warnings) {
  const auto reversed = sample.rows | std::views::reverse;
  const auto reference = std::ranges::find_if(reversed, &SampleRow::count_numbers);
  if (reference == reversed.end()) {
    sample.text.refuse({sample.get_offset(sample.rows.back()), 0,
                        excerpt(sample.rows.back().line) + " is not a row of numbers, nor is any line above it"});
  }
  HeadingParser(sample, *reference).parse_headings(warnings);
}

size_t count_index_columns(const TableSample& sample) {
  for (const SampleRow& heading : sample.headings) {
    if (const size_t count = count_corner_cells(heading, sample.rows); count > 0) return count;
  }
  // R quotes row names, even numeric ones, and never values.
  const auto has_quoted_label = [](const SampleRow& row) {
    // A CSV writer also quotes a value with a thousands separator.
    return row.cells[0].is_marked_as_text() &&
           !(row.kinds[0] == CellKind::malformed && row.cells[0].text.contains(','));
  };
  const auto has_only_unquoted_values = [](const SampleRow& row) {
    return row.cells.size() > 1 && std::ranges::none_of(std::span(row.cells).subspan(1), [](const Cell& cell) {
             return cell.number && cell.is_marked_as_text();
           });
  };
  if (std::ranges::all_of(sample.rows, has_quoted_label) && std::ranges::any_of(sample.rows, has_unquoted_number) &&
      std::ranges::all_of(sample.rows, has_only_unquoted_values)) {
    return 1;
  }
  return !sample.headings.empty() && is_short_header(sample) ? 1 : 0;
}

}  // namespace gpuworth
