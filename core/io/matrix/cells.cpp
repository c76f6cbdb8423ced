#include "core/io/matrix/cells.h"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <string>

#include "core/io/matrix/placeholders.h"

namespace gpuworth {
namespace {

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
bool is_line_end(char letter) { return letter == '\n' || letter == '\r'; }

/// Also the spellings that `from_chars` lacks: +1.5, a decimal comma, a typeset minus, Fortran's 1.5D3 and 1.5-100.
std::optional<double> parse_number(std::string_view text, char decimal_mark) {
  constexpr std::string_view typeset_minus = "\xE2\x88\x92";
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  std::string plain(text);
  if (text.starts_with(typeset_minus)) plain.erase(0, typeset_minus.size() - 1).front() = '-';
  if (const char group_mark = decimal_mark == '.' ? ',' : '.'; decimal_mark != 0 && plain.contains(group_mark)) {
    if (!has_digit_groups(plain, group_mark)) return std::nullopt;
    std::erase(plain, group_mark);
  }
  for (size_t i = 1; i + 1 < plain.size(); ++i) {
    if (plain[i] == ',' && is_digit(plain[i - 1]) && is_digit(plain[i + 1])) plain[i] = '.';
    if (plain[i] == 'D' || plain[i] == 'd' || plain[i] == 'E') plain[i] = 'e';
  }
  if (const size_t sign = plain.find_last_of("+-");
      plain.size() > 5 && sign == plain.size() - 4 && is_digit(plain[sign - 1]) && plain.find('.') < sign) {
    plain.insert(sign, 1, 'e');
  }
  double value = 0;
  const auto [end, error] = std::from_chars(plain.data(), plain.data() + plain.size(), value);
  if (error == std::errc::invalid_argument || end != plain.data() + plain.size()) return std::nullopt;
  if (error == std::errc{}) return value;
  // Past a double's range, its nearest end is still rounded to zero, or refused, as the number itself would be.
  using Limits = std::numeric_limits<double>;
  const bool is_tiny = plain.find("e-") != std::string::npos;
  return std::copysign(is_tiny ? Limits::denorm_min() : Limits::max(), plain.starts_with('-') ? -1 : 1);
}

std::string_view trimmed(const char* begin, const char* end) {
  while (begin < end && (*begin == ' ' || *begin == '\t')) ++begin;
  while (begin < end && (end[-1] == ' ' || end[-1] == '\t')) --end;
  return {begin, end};
}

}  // namespace

bool is_digits(std::string_view text) { return !text.empty() && std::ranges::all_of(text, is_digit); }

bool has_digit_groups(std::string_view text, char mark) {
  if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
  size_t end = text.find(mark);
  if (end > 3 || !is_digits(text.substr(0, end)) || text.starts_with('0')) return false;
  while (end + 4 <= text.size() && text[end] == mark && is_digits(text.substr(end + 1, 3))) end += 4;
  return !text.substr(end).contains(mark) && !is_digits(text.substr(end, 1));
}

inline bool CellReader::ends_line(const char* at) const {
  return at == end_ || is_line_end(*at) || (*at == '#' && !begins_error_value({begin_, at}, {at, end_}));
}

inline bool CellReader::ends_cell(const char* at) const {
  return ends_line(at) || *at == separator_ || (separator_ == ' ' && *at == '\t');
}

void CellReader::skip_blanks() {
  while (at_ < end_ && is_blank(*at_)) ++at_;
}

std::string_view CellReader::rest() const { return {at_, std::find_if(at_, end_, is_line_end)}; }

bool CellReader::next_line() {
  while (true) {
    if (has_started_) at_ = std::find_if(at_, end_, is_line_end);
    has_started_ = true;
    at_ = std::find_if_not(at_, end_, is_line_end);
    has_cells_ = at_ < end_;
    if (!has_cells_) return false;
    const char* first = std::find_if_not(
        at_, end_, [&](char letter) { return is_blank(letter) || letter == separator_ || letter == '"'; });
    const std::string_view start(std::find_if_not(at_, end_, [&](char letter) { return is_blank(letter); }), end_);
    const SkippedLines this_line{1, static_cast<size_t>(at_ - begin_)};
    if (first == end_ || is_line_end(*first)) {
      if (start.data() < first) skipped_rows_.empty.add(this_line);
      continue;
    }
    const bool is_comment = (ends_line(first) && (first == at_ || first[-1] != '"')) || start.starts_with('%') ||
                            start.starts_with('!') || start.starts_with("//");
    if (!is_comment) return true;
    if (start.starts_with("##") && rest().find_first_not_of("# ") == std::string_view::npos) {
      skipped_rows_.rules.add(this_line);
    }
    if (!start.starts_with("# ") && has_number_after_separator()) skipped_rows_.comments.add(this_line);
  }
}

bool CellReader::has_number_after_separator() const {
  const std::string_view line = rest();
  const auto starts_number = [&](char previous, char letter) {
    const bool is_separator = previous == separator_ || is_blank(previous);
    return is_separator && (is_digit(letter) || letter == '-' || letter == '.');
  };
  return std::ranges::adjacent_find(line, starts_number) != line.end();
}

/// Null if the quote at the start of the cell is not closed on this line.
const char* CellReader::find_closing_quote() const {
  const char quote = *at_;
  for (const char* at = at_ + 1; at < end_ && !is_line_end(*at); ++at) {
    // CSV doubles a quote inside a cell, and R's write.table puts a backslash before it.
    if (at + 1 < end_ && at[1] == quote && (*at == quote || (*at == '\\' && separator_ == ' '))) {
      ++at;
    } else if (*at == quote) {
      const char* next = std::find_if_not(at + 1, end_, [&](char letter) { return is_blank(letter); });
      if (ends_cell(at + 1) || ends_cell(next)) return at;
      if (quote == '\'') return nullptr;  // An apostrophe.
    }
  }
  return nullptr;
}

[[gnu::noinline]] void CellReader::read_any_cell(Cell& cell) {
  const char* begin = at_;
  const char* closing = at_ < end_ && (*at_ == '"' || *at_ == '\'') ? find_closing_quote() : nullptr;
  if (closing != nullptr) at_ = closing;
  while (!ends_cell(at_)) ++at_;
  cell.is_quoted = closing != nullptr;
  cell.text = cell.is_quoted ? trimmed(begin + 1, closing) : trimmed(begin, at_);
  cell.number = parse_number(cell.text, decimal_mark_);
  if (at_ < end_ && *at_ == '#' && !cell.number && !cell.is_quoted) {
    // In a label, such as C# or #ff0000, this starts no comment.
    const bool starts_label =
        at_ > begin_ && at_[-1] == separator_ && separator_ != '\t' && at_ + 1 < end_ && at_[1] != ' ';
    if (!cell.text.empty() || starts_label) {
      while (at_ < end_ && (*at_ == '#' || !ends_cell(at_))) ++at_;
      cell.text = trimmed(begin, at_);
    }
  }
  cell.has_decimal_comma = cell.number && cell.text.contains(',');
}

bool CellReader::next_cell(Cell& cell) {
  if (!has_cells_) return false;
  skip_blanks();
  // Nearly every cell is a plain number, whose end the parser finds for us. Its older versions overflow to infinity.
  double value = 0;
  const auto [end, error] = fast_float::from_chars(at_, end_, value);
  if (error == std::errc{} && !std::isinf(value) && ends_cell(end) && decimal_mark_ != ',') {
    cell = {{at_, end}, value};
    at_ = end;
  } else {
    read_any_cell(cell);
  }
  if (separator_ == ' ') skip_blanks();
  has_cells_ = !ends_line(at_);
  if (has_cells_ && separator_ != ' ') ++at_;
  return true;
}

}  // namespace gpuworth
