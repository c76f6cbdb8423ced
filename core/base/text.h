#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/enum_names.h"

namespace gpuworth {

/// "a, b or c" for the conjunction "or".
std::string join_words(std::span<const std::string_view> words, std::string_view conjunction);

template <NamedEnum Enum>
std::vector<std::string_view> get_names(const std::vector<Enum>& values) {
  std::vector<std::string_view> names;
  names.reserve(values.size());
  for (const Enum value : values) names.push_back(name_of(value));
  return names;
}

/// Nothing unless `text` is digits alone, and fits.
std::optional<size_t> parse_unsigned(std::string_view text);

bool is_glob(std::string_view pattern);

/// "; did you mean size?", or nothing if no known word is within two edits of `word`.
std::string format_suggestion(std::string_view word, std::span<const std::string_view> known_words);

}  // namespace gpuworth
