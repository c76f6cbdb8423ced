#pragma once

#include <array>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

struct stbtt_fontinfo;
struct _FcConfig;
struct _FcFontSet;

namespace gpuworth {

/// One font of a TrueType or OpenType file that ImGui's rasterizer can read. It does not own `data`.
class FontFile {
 public:
  /// Nothing for the formats that stb_truetype lacks, such as CFF2 and colour bitmaps.
  static std::optional<FontFile> parse(std::string_view data, int collection_index);

  [[nodiscard]] bool has_glyph(char32_t character) const;
  /// Ascent plus descent, in ems. ImGui sizes a font by this height.
  [[nodiscard]] float get_line_height() const;
  /// These two are in ems too.
  [[nodiscard]] float get_ascent() const;
  [[nodiscard]] float get_advance(char32_t character) const;

  std::string_view data;
  int collection_index = 0;

 private:
  std::shared_ptr<const stbtt_fontinfo> info_;
};

/// The installed fonts, through fontconfig, which is initialized at the first search.
class SystemFonts {
 public:
  /// The sans-serif font that the user's configuration and locale prefer for `character`, or null if none has it.
  const FontFile* find_font(char32_t character, bool is_bold);

 private:
  struct LoadedFont {
    std::string data;
    std::optional<FontFile> file;
  };
  const std::optional<FontFile>& load_font(const std::string& path, int collection_index);

  std::shared_ptr<_FcConfig> config_;
  std::array<std::shared_ptr<_FcFontSet>, 2> sorted_fonts_;  ///< Regular and bold.
  std::map<std::pair<std::string, int>, LoadedFont> loaded_fonts_;
};

}  // namespace gpuworth
