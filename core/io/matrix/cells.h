#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>

namespace gpuworth {

/// What stands between two separators, less blanks and quotes.
struct Cell {
  std::string_view text;
  std::optional<double> number;
  bool has_decimal_comma = false;
  bool is_quoted = false;

  /// A decimal comma may need quotes for its own sake.
  [[nodiscard]] bool is_marked_as_text() const { return is_quoted && !has_decimal_comma; }
};

/// Lines that hold no number, but may stand for missing ones.
struct SkippedLines {
  size_t count = 0;
  size_t first = SIZE_MAX;  ///< An offset.

  void add(const SkippedLines& more) { *this = {count + more.count, std::min(first, more.first)}; }
  [[nodiscard]] SkippedLines moved_by(size_t offset) const { return {count, count == 0 ? first : first + offset}; }
};

struct SkippedRows {
  /// Only separators and quotes: a gap in a spreadsheet, but missing values from pandas.
  SkippedLines empty;
  /// Only `#`s: a rule, but in a single column a number too wide for its cell.
  SkippedLines rules;
  /// Comments with a number after a separator, which could be rows whose label starts with a comment character.
  SkippedLines comments;

  void add(const SkippedRows& more, size_t offset = 0) {
    empty.add(more.empty.moved_by(offset));
    rules.add(more.rules.moved_by(offset));
    comments.add(more.comments.moved_by(offset));
  }
};

struct TableDialect {
  char separator = ' ';   ///< ' ' stands for any run of spaces and tabs.
  char decimal_mark = 0;  ///< 0 accepts '.' and ','. Otherwise the other one may group thousands.
};

bool is_digits(std::string_view text);
/// Whether `text` starts like 1,234 or -12,345,678, with `mark` between the groups and nowhere after them.
bool has_digit_groups(std::string_view text, char mark);

/// Walks the lines of a text and the cells of each. Lines end in LF, CRLF or CR. Comments run from `#` to the end of
/// a line, or fill one that starts with `%`, `!` or `//`.
class CellReader {
 public:
  /// `mid_line`: the text begins with a cell to read.
  CellReader(std::string_view text, TableDialect dialect, bool mid_line = false)
      : begin_(text.data()),
        at_(text.data()),
        end_(text.data() + text.size()),
        separator_(dialect.separator),
        decimal_mark_(dialect.decimal_mark),
        has_cells_(mid_line) {}

  /// Moves to the next line that has anything in a cell. False at the end of the text.
  bool next_line();
  /// False at the end of the line.
  bool next_cell(Cell& cell);
  /// Empty, at the place that has been reached.
  [[nodiscard]] std::string_view position() const { return {at_, at_}; }
  /// What is left of the line.
  [[nodiscard]] std::string_view rest() const;
  [[nodiscard]] const SkippedRows& get_skipped_rows() const { return skipped_rows_; }

 private:
  [[nodiscard]] bool is_blank(char letter) const { return letter == ' ' || (letter == '\t' && separator_ != '\t'); }
  [[nodiscard]] bool ends_line(const char* at) const;
  [[nodiscard]] bool ends_cell(const char* at) const;
  [[nodiscard]] const char* find_closing_quote() const;
  [[nodiscard]] bool has_number_after_separator() const;
  void skip_blanks();
  void read_any_cell(Cell& cell);

  const char* begin_;
  const char* at_;
  const char* end_;
  char separator_;
  char decimal_mark_;
  bool has_cells_;
  bool has_started_ = has_cells_;
  SkippedRows skipped_rows_;
};

}  // namespace gpuworth
