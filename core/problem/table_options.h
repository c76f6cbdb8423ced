#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "core/base/enum_names.h"

namespace gpuworth {

enum class HeaderMode { yes, no };
constexpr auto names_of(HeaderMode /*tag*/) { return name_list("yes", "no"); }

/// Inclusive, and counted from 1.
struct ColumnRange {
  size_t first = 1;
  size_t last = 1;

  bool operator==(const ColumnRange&) const = default;
};

/// Overrides of the rules by which a text table is read.
struct TableOptions {
  std::optional<HeaderMode> header{};
  std::optional<ColumnRange> columns{};
  char decimal_mark = 0;  ///< '.' or ','; 0 accepts either.

  bool operator==(const TableOptions&) const = default;
};

/// These throw an `InputError` that names `option`.
ColumnRange parse_column_range(std::string_view option, std::string_view text);
char parse_decimal_mark(std::string_view option, std::string_view text);

std::string format_column_range(ColumnRange range);

}  // namespace gpuworth
