#pragma once

#include <imgui.h>

#include <string_view>

#include "core/backend/backend_registry.h"

namespace gpuworth {

/// A colour in both themes. The canvas picks one.
struct Colour {
  ImU32 in_dark;
  ImU32 in_light;

  bool operator==(const Colour&) const = default;
};

namespace theme {

constexpr ImU32 rgb(unsigned hex) { return IM_COL32(hex >> 16, hex >> 8 & 255, hex & 255, 255); }
constexpr Colour both(unsigned in_dark, unsigned in_light) { return {rgb(in_dark), rgb(in_light)}; }

/// `share` of the way from one colour to another.
constexpr ImU32 blend(ImU32 from, ImU32 to, float share) {
  ImU32 mixed = 0;
  for (int shift = 0; shift < 32; shift += 8) {
    const auto start = static_cast<float>(from >> shift & 255);
    mixed |= static_cast<ImU32>(start + (static_cast<float>(to >> shift & 255) - start) * share) << shift;
  }
  return mixed;
}
constexpr Colour blend(Colour from, Colour to, float share) {
  return {blend(from.in_dark, to.in_dark, share), blend(from.in_light, to.in_light, share)};
}

constexpr Colour background = both(0x0F1216, 0xEBEEF3);
constexpr Colour panel = both(0x1A1E26, 0xFFFFFF);
constexpr Colour highlight = both(0x252B37, 0xEEF1F6);
constexpr Colour control = both(0x313949, 0xD3D9E4);
constexpr Colour text = both(0xEEF1F6, 0x12161D);
constexpr Colour muted = both(0xA0A9B8, 0x4A5464);
constexpr Colour faint = both(0x7C8697, 0x737D8D);
constexpr Colour good = both(0x3DD6A3, 0x007A5A);
constexpr Colour bad = both(0xFF7A66, 0xC4321C);
// The phases of a round trip. They differ from the backends' colours in hue, and from each other in lightness too.
constexpr Colour upload = both(0x8257F0, 0x8B5CF6);
constexpr Colour kernel = both(0xEEF1F6, 0x1B2230);
constexpr Colour download = both(0x1FBBD6, 0x3CCBE0);
constexpr Colour translucent_panel{IM_COL32(23, 27, 35, 228), IM_COL32(255, 255, 255, 230)};
constexpr Colour translucent_highlight{IM_COL32(255, 255, 255, 30), IM_COL32(20, 30, 50, 26)};
constexpr Colour shade{IM_COL32(8, 10, 13, 205), IM_COL32(120, 128, 142, 170)};

inline Colour get_backend_colour(const BackendDescriptor& backend) {
  return both(backend.colour.dark_theme, backend.colour.light_theme);
}

/// `id` is a method's, or a backend's name.
inline Colour get_method_colour(const BackendRegistry& registry, std::string_view id) {
  if (const BackendDescriptor* backend = registry.find_backend(id)) return get_backend_colour(*backend);
  return is_user_method_id(id) ? text : muted;
}

}  // namespace theme
}  // namespace gpuworth
