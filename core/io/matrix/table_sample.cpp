#include "core/io/matrix/table_sample.h"

#include <cmath>
#include <ranges>
#include <span>

#include "core/io/matrix/placeholders.h"

namespace gpuworth {
namespace {

bool contains_any(std::string_view text, std::string_view characters) {
  return text.find_first_of(characters) != std::string_view::npos;
}

/// Dates, times, integer ranges and identifiers are text. The character sets match UTF-8 byte by byte.
bool is_malformed_number(std::string_view text) {
  if (text == "<" || text == ">") return true;
  const bool is_interval =
      (text.starts_with('(') && text.ends_with(']')) || (text.starts_with('[') && text.ends_with(')'));
  const std::string_view body = text.substr(std::min(text.find_first_not_of("<>=~$([{+- €£¥≤≥−"), text.size()));
  const std::string_view digits = body.substr(0, body.find_first_not_of("0123456789.,"));
  if (is_interval || !contains_any(digits, "0123456789")) return false;
  const std::string_view suffix = body.substr(digits.size());
  const size_t mark = digits.find_first_of(".,");
  if (mark < digits.size() - 1 && mark == digits.find_last_of(".,")) {
    // A unit, an uncertainty, or adjacent Fortran fields.
    const bool is_unit = suffix.size() <= 5 && !contains_any(suffix, "0123456789");
    if (is_unit || contains_any(suffix.substr(0, 2), "+-±")) return true;
  }
  if (body.find_first_not_of("0123456789.+-eE,;|' \t%)]}*$€£\u00A0\u202F") != std::string_view::npos) return false;
  return body.size() < text.size() || body.find_first_not_of("0123456789.+-eE") != std::string_view::npos ||
         has_digit_groups(body, '.');
}

CellKind classify_cell(const Cell& cell) {
  if (cell.number) return std::isfinite(*cell.number) ? CellKind::number : CellKind::nonfinite;
  if (cell.text.empty()) return CellKind::empty;
  if (is_placeholder(cell.text)) return CellKind::missing;
  return is_malformed_number(cell.text) ? CellKind::malformed : CellKind::text;
}

SampleRow parse_sample_row(std::string_view line, TableDialect dialect, size_t max_cell_count) {
  SampleRow row{line, {}, {}};
  CellReader reader(line, dialect, true);
  for (Cell cell; row.cell_count < max_cell_count && reader.next_cell(cell); ++row.cell_count) {
    row.kinds.push_back(classify_cell(cell));
    if (row.cells.size() < 32) row.cells.push_back(cell);
  }
  while (row.kinds.size() > 1 && row.kinds.back() == CellKind::empty) row.kinds.pop_back();
  row.cells.resize(std::min(row.cells.size(), row.kinds.size()));
  return row;
}

/// Such as "1.5 kg", "€ 1,50" or "1.234,5", whose blank or comma separates nothing.
bool is_one_formatted_number(std::string_view text) {
  if (contains_any(text, ";|\t")) return false;
  if (!text.contains(' ')) return has_digit_groups(text, '.');
  const auto has_digit = [](auto word) { return contains_any(std::string_view(word), "0123456789"); };
  return std::ranges::count_if(std::views::split(text, ' '), has_digit) == 1;
}

/// Whether another separator would split a cell into numbers.
bool has_unsplit_cell(const SampleRow& row) {
  for (size_t column = 0; column < row.cells.size(); ++column) {
    const Cell& cell = row.cells[column];
    if (row.kinds[column] == CellKind::malformed && !cell.is_quoted && contains_any(cell.text, ",;| \t") &&
        !is_one_formatted_number(cell.text))
      return true;
  }
  return false;
}

/// First by how many of the last lines split into several cells with a number; if none does, by the count of numbers.
std::pair<size_t, size_t> score_separator(std::span<const std::string_view> lines, TableDialect dialect) {
  const size_t tail_size = std::clamp<size_t>(lines.size() / 2, 1, 8);
  const bool needs_quotes = dialect.separator == dialect.decimal_mark;
  size_t split_count = 0;
  size_t number_count = 0;
  bool has_unsplit_row = false;
  for (size_t i = 0; i < lines.size(); ++i) {
    const bool is_in_tail = i + tail_size >= lines.size();
    if (i >= 64 && !is_in_tail) continue;
    const SampleRow row = parse_sample_row(lines[i], dialect, is_in_tail ? 256 : 32);
    if (needs_quotes && std::ranges::none_of(row.cells, &Cell::has_decimal_comma)) continue;
    const size_t numbers = row.count_numbers();
    const bool is_unsplit = has_unsplit_cell(row);
    has_unsplit_row = has_unsplit_row || is_unsplit;
    split_count +=
        is_in_tail && !is_unsplit && numbers + row.count_kind(CellKind::malformed) > 0 && row.get_width() > 1 ? 1 : 0;
    number_count += numbers - std::min(numbers, row.get_width() - numbers - row.count_kind(CellKind::empty));
  }
  if (split_count > 0) return {2 * split_count - (has_unsplit_row ? 1 : 0), 0};
  return {0, 2 * number_count + (dialect.separator == ',' && !needs_quotes ? 1 : 0)};
}

}  // namespace

std::vector<std::string_view> sample_lines(std::string_view text, char separator, size_t max_count) {
  std::vector<std::string_view> lines;
  for (CellReader reader(text, {separator}); lines.size() < max_count && reader.next_line();) {
    lines.push_back(reader.rest());
  }
  return lines;
}

std::vector<SampleRow> sample_rows(std::string_view text, TableDialect dialect) {
  std::vector<SampleRow> rows;
  for (const std::string_view line : sample_lines(text, dialect.separator)) {
    rows.push_back(parse_sample_row(line, dialect, SIZE_MAX));
  }
  return rows;
}

char detect_separator(std::string_view text, char decimal_mark) {
  std::vector<std::string_view> lines = sample_lines(text, ',');
  std::erase_if(lines, [](std::string_view line) { return line.find_first_not_of(";|\t\" ") == line.npos; });
  // A tie goes to the separator that is least likely to occur inside a cell.
  return std::ranges::max(std::string_view("\t;|, "), {},
                          [&](char separator) { return score_separator(lines, {separator, decimal_mark}); });
}

}  // namespace gpuworth
