#include "core/backend/launch_directive.h"

#include <algorithm>
#include <ranges>
#include <sstream>

#include "core/base/error.h"
#include "core/base/file.h"
#include "core/base/text.h"
#include "core/base/units.h"

namespace gpuworth {
namespace {

constexpr std::string_view directive_prefix = "gpuworth:";
constexpr size_t max_directive_value = mebibyte;

/// "16" or "16x8". Empty if any part is not a number from 1 to `max_directive_value`.
std::vector<size_t> parse_directive_value(std::string_view text) {
  std::vector<size_t> numbers;
  for (const auto part : std::views::split(text, 'x')) {
    const size_t number = parse_unsigned(std::string_view(part)).value_or(0);
    if (number == 0 || number > max_directive_value) return {};
    numbers.push_back(number);
  }
  return numbers;
}

}  // namespace

LaunchDirective parse_launch_directive(std::string_view source, Operations operations) {
  const size_t start = lower_case(source).find(directive_prefix);
  if (start == std::string_view::npos) return {};
  const auto make_error = [&](const std::string& word) {
    return MethodError(Status::failed,
                       "line {}: cannot make sense of '{}': write, for one, // gpuworth: matmul, group 256, tile 16x16",
                       1 + std::ranges::count(source.substr(0, start), '\n'), word);
  };
  const std::string_view rest = source.substr(start + directive_prefix.size());
  std::string line = lower_case(rest.substr(0, rest.find('\n')));
  std::ranges::replace_if(line, [](char letter) { return std::string_view(",=*/").contains(letter); }, ' ');

  LaunchDirective directive;
  std::istringstream words(line);
  for (std::string word, value; words >> word;) {
    if (find_operation(operations, word) != nullptr) {
      directive.operation_name = word;
      continue;
    }
    if ((word != "group" && word != "each" && word != "tile") || !(words >> value)) throw make_error(word);
    const std::vector<size_t> numbers = parse_directive_value(value);
    if (word == "group" && (numbers.size() == 1 || numbers.size() == 2)) {
      directive.group_width = numbers[0];
      directive.has_explicit_group = true;
      directive.group_height = numbers.size() == 2 ? std::optional(numbers[1]) : std::nullopt;
    } else if (word == "each" && numbers.size() == 1) {
      directive.items_per_thread = numbers[0];
    } else if (word == "tile" && numbers.size() == 2) {
      directive.tile = {numbers[0], numbers[1]};
    } else {
      throw make_error(value);
    }
  }
  return directive;
}

}  // namespace gpuworth
