#include "core/io/matrix/cut_number.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace gpuworth {
namespace {

/// Fewer numbers than this show no format.
constexpr size_t fewest_witnesses = 3;

struct Form {
  size_t decimals = 0;
  size_t exponent_length = 0;
  bool is_padded = false;  ///< With a zero that only a fixed format would write.
};

Form form_of(std::string_view number) {
  const std::string_view digits = number.substr(0, number.find_first_of("eEdD"));
  const size_t mark = digits.find_first_of(".,");
  const size_t decimals = mark == std::string_view::npos ? 0 : digits.size() - mark - 1;
  const std::string_view exponent =
      number.substr(std::min(number.find_first_not_of("eEdD+-", digits.size()), number.size()));
  return {decimals, exponent.size(), decimals > 0 && digits.ends_with('0')};
}

/// What a run of numbers has in common.
class Format {
 public:
  void see(std::string_view number) {
    const Form form = form_of(number);
    if (count_++ == 0) shortest_ = form;
    is_uniform_ = is_uniform_ && form.decimals == shortest_.decimals;
    shortest_.exponent_length = std::min(shortest_.exponent_length, form.exponent_length);
    shortest_.is_padded = shortest_.is_padded || form.is_padded;
  }
  [[nodiscard]] size_t count() const { return count_; }

  [[nodiscard]] bool is_longer_than(const Form& form) const {
    if (!is_fixed() || form.decimals > shortest_.decimals) return false;
    if (form.decimals < shortest_.decimals) return form.exponent_length == 0;
    return form.exponent_length < shortest_.exponent_length;
  }

 private:
  /// People type 1.50, 2.25 and then 4, so a few short numbers prove nothing.
  [[nodiscard]] bool is_fixed() const {
    const bool has_long_decimals = shortest_.decimals >= 3;
    return is_uniform_ && count_ >= (has_long_decimals ? fewest_witnesses : 32) &&
           (shortest_.is_padded || (has_long_decimals && shortest_.exponent_length > 1));
  }

  Form shortest_;
  size_t count_ = 0;
  bool is_uniform_ = true;
};

/// Two passages, since the last may hold only one line.
Passage ending_of(const TextFile& text) {
  Passage ending;
  for (size_t index = text.passage_count(), taken = 0; index > 0 && taken < 2;) {
    const Passage earlier = text.passage(--index);
    if (earlier.text.empty()) continue;
    ending = {earlier.offset, earlier.text + ending.text};
    ++taken;
  }
  return ending;
}

}  // namespace

void require_whole_last_number(const TextFile& text, const RowLayout& layout) {
  const InputFile& file = text.file();
  if (file.text(file.size() - 1, 1).find_first_of("0123456789.") == std::string::npos) return;
  const Passage ending = ending_of(text);
  Format everywhere;
  Format in_last_column;
  for (CellReader reader(ending.text, layout.dialect); reader.next_line();) {
    std::string_view last;
    Cell cell;
    for (size_t column = 1; reader.next_cell(cell); ++column) {
      if (layout.get_role(column - 1) != ColumnRole::value || !cell.number) continue;
      const size_t offset = ending.offset_of(cell.text);
      if (offset + cell.text.size() == file.size()) {
        const Format& others = in_last_column.count() >= fewest_witnesses ? in_last_column : everywhere;
        if (!others.is_longer_than(form_of(cell.text))) return;
        text.refuse(
            {offset, column,
             fmt::format(
                 "cut short: the file stops at {}, and the numbers before it are longer; if it is whole, end its line",
                 excerpt(cell.text))});
      }
      last = std::isfinite(*cell.number) ? cell.text : std::string_view();
      if (!last.empty()) everywhere.see(last);
    }
    if (!last.empty()) in_last_column.see(last);
  }
}

}  // namespace gpuworth
