#include "core/problem/table_options.h"

#include "core/base/error.h"
#include "core/base/text.h"

namespace gpuworth {

ColumnRange parse_column_range(std::string_view option, std::string_view text) {
  const size_t dash = text.find('-');
  const auto first = parse_unsigned(text.substr(0, dash));
  const auto last = dash == std::string_view::npos ? first : parse_unsigned(text.substr(dash + 1));
  if (!first || !last || *first == 0 || *last < *first) {
    throw InputError("{} is FIRST-LAST with 1 <= FIRST <= LAST, such as 2-5, not '{}'", option, text);
  }
  return {*first, *last};
}

char parse_decimal_mark(std::string_view option, std::string_view text) {
  if (text != "." && text != ",") throw InputError("{} is '.' or ',', not '{}'", option, text);
  return text.front();
}

std::string format_column_range(ColumnRange range) { return fmt::format("{}-{}", range.first, range.last); }

}  // namespace gpuworth
