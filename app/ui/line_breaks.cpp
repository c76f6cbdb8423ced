#include "app/ui/line_breaks.h"

#include "app/ui/utf8.h"

namespace gpuworth {
namespace {

constexpr std::u32string_view cannot_start_line =
    U"、。，．！？：；）］」』】〉》”’・ー々…ゃゅょっァィゥェォャュョッ,.!?:;)]%";
constexpr std::u32string_view cannot_end_line = U"（［「『【〈《“‘([";

/// Han, kana, and their punctuation and full-width forms.
bool is_ideographic(char32_t character) {
  return (character >= 0x2E80 && character < 0xA000) || (character >= 0xF900 && character < 0xFB00) ||
         (character >= 0xFF00 && character < 0xFFA0);
}

bool can_break_between(char32_t before, char32_t after) {
  return (is_ideographic(before) || is_ideographic(after)) && before != ' ' && !cannot_end_line.contains(before) &&
         !cannot_start_line.contains(after);
}

}  // namespace

size_t find_line_break(std::string_view text, size_t start) {
  while (start < text.size()) {
    const auto [character, byte_count] = decode_utf8(text.substr(start));
    start += byte_count;
    if (start == text.size()) break;
    if (text[start] == ' ' || can_break_between(character, decode_utf8(text.substr(start)).code_point)) return start;
  }
  return text.size();
}

}  // namespace gpuworth
