#pragma once

#include <imgui.h>

#include <array>
#include <list>
#include <set>
#include <string_view>
#include <vector>

#include "app/ui/system_fonts.h"

namespace gpuworth {

/// The faces of slides come last, and are rasterized only once one is used.
enum class Face { small, body, strong, mono, code, title, headline, slide_title, slide_body, slide_code };

struct FontDescription {
  bool is_bold;
  bool is_monospace;
  float line_height;  ///< In ems, as is `ascent`.
  float ascent;
};

/// The embedded fonts, rasterized for one scale and for the characters that have been shown. Characters that they lack
/// come from the system's fonts.
class Fonts {
 public:
  /// Records the characters of `text` that the next `build` must add to `face`.
  void request_glyphs(std::string_view text, Face face);
  [[nodiscard]] bool lacks_glyphs() const { return lacks_glyphs_; }
  /// Replaces the contents of ImGui's atlas.
  void build(float scale);

  /// The width in font heights, from the font files. It needs no `build`.
  float measure_text(std::string_view text, Face face);
  /// In the embedded font or an installed one.
  bool has_glyph(char32_t character, Face face);
  static FontDescription describe_face(Face face);

  [[nodiscard]] float scale() const { return scale_; }
  [[nodiscard]] float get_pixel_height(Face face) const;
  [[nodiscard]] ImFont* operator[](Face face) const { return fonts_.at(static_cast<size_t>(face)); }

 private:
  static constexpr size_t face_count = 10;

  void build_face(size_t face_index);
  /// May be null.
  const FontFile* find_font_file(ImWchar character, size_t face_index);

  float scale_ = 0;
  std::array<ImFont*, face_count> fonts_{};
  std::array<std::set<ImWchar>, face_count> requested_characters_;
  std::list<std::vector<ImWchar>> glyph_ranges_;                ///< The atlas points into these.
  std::array<std::map<char32_t, float>, face_count> advances_;  ///< In font heights.
  SystemFonts system_fonts_;
  bool needs_slide_faces_ = false;
  bool lacks_glyphs_ = false;
};

}  // namespace gpuworth
