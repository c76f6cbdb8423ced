#include "core/io/matrix/text_numbers.h"

#include <algorithm>
#include <atomic>
#include <cstring>

#include "core/base/error.h"
#include "core/io/matrix/decimal_marks.h"
#include "core/problem/operands.h"

namespace gpuworth {
namespace {

/// Each worker keeps this many of each operand, beside the operands themselves.
constexpr size_t most_numbers_kept = 64 * mebibyte / sizeof(float);
constexpr size_t numbers_a_bookmark = 128;

/// The position of a cell.
struct Bookmark {
  uint32_t offset;  ///< In its passage.
  uint32_t column;
};

/// What one passage holds.
struct Part {
  size_t offset = 0;
  size_t first = 0;  ///< How many numbers come before it.
  size_t count = 0;
  size_t rounded = 0;
  DecimalMarks marks;
  SkippedRows skipped_rows;
  std::vector<uint32_t> kept;
  std::vector<Bookmark> bookmarks;  ///< Of every `numbers_a_bookmark`th cell, then of the end.
};

void require_no_number(const Passage& passage, const Cell& cell, size_t column, ColumnRole role) {
  if ((role != ColumnRole::label && role != ColumnRole::empty) || !cell.number) return;
  if (role == ColumnRole::label && !std::isfinite(*cell.number)) return;
  throw TextFault{passage.offset_of(cell.text), column,
                  excerpt(cell.text) + " is a number, in a column that has none in the first rows"};
}

/// Names the option that reads a cell such as 1.234,5.
void reject_grouped_number(const Passage& passage, const Cell& cell, size_t column) {
  const bool has_commas = has_digit_groups(cell.text, ',');
  if (!has_commas && !has_digit_groups(cell.text, '.')) return;
  throw TextFault{passage.offset_of(cell.text), column,
                  fmt::format("{} is not a number; if it has thousands separators, give --decimal {}",
                              excerpt(cell.text), has_commas ? '.' : ',')};
}

void scan_row(const Passage& passage, CellReader& reader, const RowLayout& layout, ElementType type, Part& part) {
  const auto here = [&] { return passage.offset_of(reader.position()); };
  const size_t start = here();
  Cell cell;
  size_t column = 0;
  const size_t before = part.kept.size();
  size_t first_empty = 0;  // Spreadsheets pad rows with empty cells, so only one before a number is a fault.
  for (size_t offset = here(); reader.next_cell(cell); offset = here()) {
    if (const ColumnRole role = layout.get_role(column++); role != ColumnRole::value) [[unlikely]] {
      require_no_number(passage, cell, column, role);
      continue;
    }
    if (cell.text.empty()) {
      if (first_empty == 0) first_empty = column;
      continue;
    }
    if (first_empty > 0) throw TextFault{start, first_empty, "the cell is empty"};
    if (!cell.number && layout.is_table && layout.dialect.decimal_mark == 0)
      reject_grouped_number(passage, cell, column);
    const double value = checked_number(passage, cell, column, type);
    part.marks.see(cell, offset, column);
    part.rounded += is_rounded(value, type) ? 1 : 0;
    if (part.kept.size() % numbers_a_bookmark == 0) {
      part.bookmarks.push_back({static_cast<uint32_t>(offset - passage.offset), static_cast<uint32_t>(column - 1)});
    }
    part.kept.push_back(element_bits(value, type));
  }
  const size_t count = part.kept.size() - before;
  if (layout.width == 0 || count == layout.width) return;
  if (!layout.is_table) {
    throw TextFault{start, 0,
                    fmt::format("the line has {}; a Matrix Market array has one value a line, column by column",
                                format_count(count, "value"))};
  }
  if (first_empty > 0 && count < layout.width) throw TextFault{start, first_empty, "the cell is empty"};
  throw TextFault{start, 0,
                  fmt::format("the row has {}, and the first row has {}", format_count(count, "number"),
                              format_count(layout.width))};
}

Part scan(const Passage& passage, const RowLayout& layout, ElementType type) {
  Part part;
  part.offset = passage.offset;
  CellReader reader(passage.text, layout.dialect);
  try {
    while (reader.next_line()) scan_row(passage, reader, layout, type, part);
  } catch (TextFault& fault) {
    if (fault.offset < layout.header_hint_end) fault.cause += "; if the first row is a header, give --header yes";
    if (layout.is_table && layout.width > 1 && fault.column > 0 && !fault.cause.contains("--decimal"))
      fault.cause += "; --columns FIRST-LAST selects the columns to read";
    throw;
  }
  part.skipped_rows.add(reader.get_skipped_rows(), passage.offset);
  part.count = part.kept.size();
  part.bookmarks.push_back({static_cast<uint32_t>(passage.text.size()), 0});
  return part;
}

/// Fills `out` with the numbers of `part` from its `first`.
void parse_again(const InputFile& file, const Part& part, const RowLayout& layout, ElementType type, size_t first,
                 std::span<uint32_t> out) {
  const Bookmark begin = part.bookmarks[first / numbers_a_bookmark];
  const Bookmark end = part.bookmarks[divide_up(first + out.size(), numbers_a_bookmark)];
  const std::string text = file.text(part.offset + begin.offset, end.offset - begin.offset);
  CellReader reader(text, layout.dialect, true);
  size_t column = begin.column;
  const size_t skipped = first % numbers_a_bookmark;
  Cell cell;
  for (size_t seen = 0; seen < skipped + out.size();) {
    if (!reader.next_cell(cell)) {
      if (!reader.next_line()) throw InputError("{}: the file changed while in use", file.path());
      column = 0;
    } else if (layout.get_role(column++) == ColumnRole::value && cell.number && seen++ >= skipped) {
      out[seen - 1 - skipped] = element_bits(*cell.number, type);
    }
  }
}

void note_skipped(const TextFile& text, const SkippedLines& lines, std::string_view contents, Notices& notices) {
  if (lines.count == 0) return;
  notices.push_back(fmt::format("{}: skipped {} of {}, the first at line {}; write nan for a missing value",
                                text.file().name(), format_count(lines.count, "row"), contents,
                                text.line_at(lines.first)));
}

}  // namespace

void refuse_cell(const Passage& passage, const Cell& cell, size_t column, ElementType type) {
  throw TextFault{passage.offset_of(cell.text), column,
                  fmt::format("{} {}", excerpt(cell.text), cell.number ? does_not_fit(type) : "is not a number")};
}

size_t sampled_row_count(const TextFile& text, const RowLayout& layout, ElementType type) {
  constexpr size_t samples = 4;
  if (text.passage_count() < 512) return 0;
  double least_per_byte = 1;
  for (size_t i = 0; i < samples; ++i) {
    size_t index = i * text.passage_count() / samples;
    const Passage passage = text.next_passage(index);
    try {
      const auto count = static_cast<double>(scan(passage, layout, type).count);
      least_per_byte = std::min(least_per_byte, count / static_cast<double>(passage.text.size() + 1));
    } catch (const TextFault&) {
      return 0;  // The full pass reports the earliest.
    }
  }
  return static_cast<size_t>(least_per_byte * static_cast<double>(text.size())) / layout.width;
}

Source read_numbers(const TextFile& text, const RowLayout& layout, ElementType type, Notices& notices,
                    SkippedRows skipped_rows) {
  const auto parts = std::make_shared<std::vector<Part>>(text.passage_count());
  std::atomic<size_t> seen = 0;
  text.parse_passages([&](size_t index, const Passage& passage) {
    Part& part = (*parts)[index] = scan(passage, layout, type);
    const size_t seen_so_far = seen += part.count;
    if (seen_so_far > most_numbers_kept) part.kept.clear();
    part.kept.shrink_to_fit();
  });

  size_t count = 0;
  size_t rounded = 0;
  DecimalMarks marks;
  for (Part& part : *parts) {
    part.first = std::exchange(count, count + part.count);
    rounded += part.rounded;
    marks.add(part.marks);
    skipped_rows.add(part.skipped_rows);
  }
  if (layout.dialect.decimal_mark != 0) marks = {};
  if (const auto doubt = marks.doubt(layout.dialect.separator)) text.refuse(*doubt);
  const std::string name = text.file().name();
  if (marks.has_doubtful_points(layout.dialect.separator)) {
    notices.push_back(
        name +
        ": read its points as decimal points, though they could be grouping thousands; if they are, give --decimal ,");
  }
  note_skipped(text, skipped_rows.empty, "empty cells", notices);
  if (layout.is_table && layout.width == 1) note_skipped(text, skipped_rows.rules, "#####", notices);
  if (const SkippedLines& comments = skipped_rows.comments;
      comments.count > 0 && layout.get_role(0) != ColumnRole::value) {
    notices.push_back(
        fmt::format("{}: skipped {} with numbers, the first at line {}; quote a label that starts with #, %, ! or //",
                    name, format_count(comments.count, "comment line"), text.line_at(comments.first)));
  }
  note_rounding(notices, name, rounded, count);

  const auto read = [=](size_t first, std::span<std::byte> into) {
    std::span out(data_as<uint32_t>(into), into.size() / sizeof(uint32_t));
    while (!out.empty()) {
      const Part& part = *(std::ranges::upper_bound(*parts, first, {}, &Part::first) - 1);
      const auto piece = out.first(std::min(out.size(), part.first + part.count - first));
      if (part.kept.empty()) {
        parse_again(text.file(), part, layout, type, first - part.first, piece);
      } else {
        std::memcpy(piece.data(), &part.kept[first - part.first], piece.size_bytes());
      }
      first += piece.size();
      out = out.subspan(piece.size());
    }
  };
  return {name, type, {1, 1, count}, read};
}

}  // namespace gpuworth
