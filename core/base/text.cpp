#include "core/base/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <numeric>
#include <utility>

namespace gpuworth {
namespace {

size_t get_edit_distance(std::string_view from, std::string_view to) {
  std::vector<size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j < row.size(); ++j) {
      const size_t replaced = diagonal + (std::tolower(static_cast<unsigned char>(letter)) == to[j - 1] ? 0 : 1);
      diagonal = std::exchange(row[j], std::min({replaced, row[j] + 1, row[j - 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

std::string join_words(std::span<const std::string_view> words, std::string_view conjunction) {
  if (words.size() < 2) return fmt::format("{}", fmt::join(words, ""));
  return fmt::format("{} {} {}", fmt::join(words.first(words.size() - 1), ", "), conjunction, words.back());
}

std::optional<size_t> parse_unsigned(std::string_view text) {
  size_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc{} && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

bool is_glob(std::string_view pattern) { return pattern.find_first_of("*?[") != std::string_view::npos; }

std::string format_suggestion(std::string_view word, std::span<const std::string_view> known_words) {
  if (known_words.empty()) return "";
  const auto get_distance = [&](std::string_view known_word) { return get_edit_distance(word, known_word); };
  const std::string_view nearest = std::ranges::min(known_words, {}, get_distance);
  return get_distance(nearest) <= 2 ? fmt::format("; did you mean {}?", nearest) : "";
}

}  // namespace gpuworth
