#pragma once

#include <imgui.h>
#include <imgui_internal.h>

#include <algorithm>
#include <string_view>

namespace gpuworth {

struct DecodedCharacter {
  char32_t code_point;
  size_t byte_count;
};

/// The first character of a non-empty `text`, as ImGui draws it: U+FFFD if it is invalid or does not fit `ImWchar`.
inline DecodedCharacter decode_utf8(std::string_view text) {
  unsigned code_point = 0;
  const int byte_count = ImTextCharFromUtf8(&code_point, text.data(), text.data() + text.size());
  return {code_point, std::clamp<size_t>(byte_count, 1, text.size())};
}

}  // namespace gpuworth
