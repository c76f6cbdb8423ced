#include "app/ui/keyboard_layout.h"

#include <SDL.h>

#include "app/ui/utf8.h"

namespace gpuworth {
namespace {

/// From SDL_SCANCODE_MINUS to SDL_SCANCODE_SLASH.
constexpr std::string_view us_punctuation = "-=[]\\#;'`,./";
constexpr std::string_view us_shifted_punctuation = "_+{}|~:\"~<>?";

bool is_accented_latin(char32_t character) {
  return (character >= 0x80 && character < 0x370) || (character >= 0x1E00 && character < 0x1F00);
}

}  // namespace

std::string get_shortcut_key(std::string_view text, KeyPress key_press) {
  const auto [scancode, modifiers] = key_press;
  if (text.empty() || (modifiers & (KMOD_ALT | KMOD_MODE)) != 0) return std::string(text);
  const bool is_shifted = (modifiers & KMOD_SHIFT) != 0;
  if (scancode >= SDL_SCANCODE_1 && scancode <= SDL_SCANCODE_0 && !is_shifted)
    return {"1234567890"[scancode - SDL_SCANCODE_1]};
  // AZERTY has its minus sign on the 6 key, which is now a digit.
  if (scancode == SDL_SCANCODE_MINUS && text == ")") return "-";

  const char32_t character = decode_utf8(text).code_point;
  if (character < 0x80) return std::string(text);
  // A Latin layout has every letter on some other key.
  if (scancode >= SDL_SCANCODE_A && scancode <= SDL_SCANCODE_Z && !is_accented_latin(character))
    return {static_cast<char>('a' + scancode - SDL_SCANCODE_A)};
  if (scancode >= SDL_SCANCODE_MINUS && scancode <= SDL_SCANCODE_SLASH)
    return {(is_shifted ? us_shifted_punctuation : us_punctuation)[scancode - SDL_SCANCODE_MINUS]};
  return std::string(text);
}

}  // namespace gpuworth
