#include "app/presentation/presentation_limits.h"

#include <algorithm>
#include <string>

#include "core/base/input_limit.h"

namespace gpuworth {
namespace {

/// The length, with its quotes, of the TOML string that `text` begins with.
size_t get_toml_string_length(std::string_view text) {
  const char quote = text.front();
  const bool is_multiline = text.starts_with(std::string(3, quote));
  const std::string_view delimiter = text.substr(0, is_multiline ? 3 : 1);
  for (size_t index = delimiter.size(); index < text.size(); ++index) {
    if (text[index] == '\n' && !is_multiline) return index;
    if (text.substr(index).starts_with(delimiter)) {
      // A multiline string may end in quotes of its own, just before the delimiter.
      return is_multiline ? std::min(text.find_first_not_of(quote, index), text.size()) : index + 1;
    }
    if (text[index] == '\\' && quote == '"') ++index;
  }
  return text.size();
}

}  // namespace

void require_presentation_within_limits(std::string_view path, std::string_view text) {
  require_within_limit(path, "file size in bytes", text.size(), max_presentation_bytes);
  size_t token_count = 0;
  size_t depth = 0;
  size_t key_part_count = 1;
  size_t line = 1;
  const auto require_at_line = [&](std::string_view quantity, size_t count, size_t limit) {
    if (count > limit) require_within_limit(fmt::format("{}:{}", path, line), quantity, count, limit);
  };
  while (!text.empty()) {
    const char byte = text.front();
    size_t length = 1;
    if (byte == '#') length = std::min(text.find('\n'), text.size());
    if (byte == '"' || byte == '\'') {
      length = get_toml_string_length(text);
      require_at_line("length of a string in bytes", length, max_presentation_string_bytes);
    }
    if (byte == '[' || byte == '{') require_at_line("nesting depth", ++depth, max_presentation_depth);
    if ((byte == ']' || byte == '}') && depth > 0) --depth;
    if (byte == '.') require_at_line("depth of a dotted key", ++key_part_count, max_presentation_depth);
    if (byte == '=' || byte == ',' || byte == '\n') key_part_count = 1;
    if (std::string_view("=,.[{").contains(byte))
      require_at_line("count of keys and values", ++token_count, max_presentation_tokens);
    line += std::ranges::count(text.substr(0, length), '\n');
    text.remove_prefix(length);
  }
}

}  // namespace gpuworth
