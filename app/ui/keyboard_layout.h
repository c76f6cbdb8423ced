#pragma once

#include <string>
#include <string_view>

namespace gpuworth {

/// A physical key, as an SDL scancode and SDL modifier flags.
struct KeyPress {
  int scancode = 0;
  int modifiers = 0;
};

/// The key binding that `key_press` selects, given the `text` that it typed. That is `text` itself, except that the
/// digit row always gives digits, and a key that types another script gives its character in the US layout.
std::string get_shortcut_key(std::string_view text, KeyPress key_press);

}  // namespace gpuworth
