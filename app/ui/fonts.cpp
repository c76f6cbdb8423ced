#include "app/ui/fonts.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <utility>

#include "app/ui/utf8.h"
#include "core/base/embedded.h"

namespace gpuworth {
namespace {

struct Design {
  const char* file;
  float height;
  bool is_bold = false;
};
constexpr std::array<Design, 10> designs{{{"Inter-Regular.otf", 25},
                                          {"Inter-Regular.otf", 29},
                                          {"Inter-SemiBold.otf", 30, true},
                                          {"JetBrainsMono-Regular.ttf", 33},
                                          {"JetBrainsMono-Regular.ttf", 26},
                                          {"Inter-SemiBold.otf", 42, true},
                                          {"Inter-SemiBold.otf", 92, true},
                                          {"Inter-SemiBold.otf", 128, true},
                                          {"Inter-Regular.otf", 64},
                                          {"JetBrainsMono-Regular.ttf", 54}}};

const FontFile& get_embedded_font(size_t face_index) {
  static const std::vector<FontFile> files = [] {
    std::vector<FontFile> parsed;
    for (const Design& design : designs) {
      const std::optional<FontFile> file = FontFile::parse(embedded_file(design.file), 0);
      if (!file) throw std::runtime_error(std::string("the embedded font is not readable: ") + design.file);
      parsed.push_back(*file);
    }
    return parsed;
  }();
  return files.at(face_index);
}

/// In every face, with ASCII, so that the usual screens never rebuild the atlas.
constexpr std::u16string_view preloaded_symbols = u"µ·×–…←↑→↓";
/// Above this many characters, a face keeps only those that are drawn again, which bounds the atlas texture's size.
constexpr size_t max_cached_character_count = 1500;

/// `ranges` holds inclusive pairs and a final 0. It and `file` must outlive the atlas's contents.
ImFont* add_atlas_font(const FontFile& file, float pixel_height, const ImWchar* ranges, bool is_merged) {
  ImFontAtlas& atlas = *ImGui::GetIO().Fonts;
  ImFontConfig config;
  config.FontNo = file.collection_index;
  config.MergeMode = is_merged;
  config.OversampleH = 2;
  // ImGui copies a file that it does not own, and a CJK font has 20 MB. So it owns the file during this call only.
  ImFont* font = atlas.AddFontFromMemoryTTF(const_cast<char*>(file.data.data()), static_cast<int>(file.data.size()),
                                            pixel_height, &config, ranges);
#if IMGUI_VERSION_NUM < 19190
  atlas.ConfigData.back().FontDataOwnedByAtlas = false;
#else
  atlas.Sources.back().FontDataOwnedByAtlas = false;
#endif
  return font;
}

}  // namespace

void Fonts::request_glyphs(std::string_view text, Face face) {
  if (face >= Face::slide_title && !std::exchange(needs_slide_faces_, true)) lacks_glyphs_ = true;
  if (std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; })) return;
  std::set<ImWchar>& requested = requested_characters_.at(static_cast<size_t>(face));
  while (!text.empty()) {
    const auto [character, byte_count] = decode_utf8(text);
    text.remove_prefix(byte_count);
    if (character < 0x80 || std::ranges::count(preloaded_symbols, static_cast<ImWchar>(character)) > 0) continue;
    if (requested.insert(static_cast<ImWchar>(character)).second) lacks_glyphs_ = true;
  }
}

const FontFile* Fonts::find_font_file(ImWchar character, size_t face_index) {
  const FontFile& embedded = get_embedded_font(face_index);
  return embedded.has_glyph(character) ? &embedded : system_fonts_.find_font(character, designs.at(face_index).is_bold);
}

bool Fonts::has_glyph(char32_t character, Face face) {
  return find_font_file(static_cast<ImWchar>(character), static_cast<size_t>(face)) != nullptr;
}

float Fonts::measure_text(std::string_view text, Face face) {
  const auto face_index = static_cast<size_t>(face);
  float width = 0;
  while (!text.empty()) {
    const auto [character, byte_count] = decode_utf8(text);
    text.remove_prefix(byte_count);
    const auto [advance, is_new] = advances_.at(face_index).try_emplace(character);
    if (is_new) {
      const FontFile* file = find_font_file(static_cast<ImWchar>(character), face_index);
      advance->second =
          (file != nullptr ? file->get_advance(character) : 1) / get_embedded_font(face_index).get_line_height();
    }
    width += advance->second;
  }
  return width;
}

FontDescription Fonts::describe_face(Face face) {
  const FontFile& file = get_embedded_font(static_cast<size_t>(face));
  return {designs.at(static_cast<size_t>(face)).is_bold, file.get_advance('i') == file.get_advance('m'),
          file.get_line_height(), file.get_ascent()};
}

float Fonts::get_pixel_height(Face face) const {
  return std::max(4.0F, std::round(designs.at(static_cast<size_t>(face)).height * scale_));
}

void Fonts::build(float scale) {
  scale_ = scale;
  lacks_glyphs_ = false;
#if IMGUI_VERSION_NUM < 19200
  ImGui::GetIO().Fonts->Clear();
#else
  ImGui::GetIO().Fonts->ClearFonts();
  ImGui::GetStyle().FontSizeBase = get_pixel_height(Face::body);
#endif
  glyph_ranges_.clear();
  const size_t built_count = needs_slide_faces_ ? face_count : static_cast<size_t>(Face::slide_title);
  for (size_t face_index = 0; face_index < built_count; ++face_index) build_face(face_index);
  for (size_t face_index = built_count; face_index < face_count; ++face_index)
    fonts_.at(face_index) = (*this)[Face::body];
  ImGui::GetIO().FontDefault = (*this)[Face::body];
}

void Fonts::build_face(size_t face_index) {
  const FontFile* embedded = &get_embedded_font(face_index);

  // The embedded font comes first, then each system font in the order of its first character.
  std::vector<std::pair<const FontFile*, std::vector<ImWchar>>> sources{{embedded, {' ', '~'}}};
  const auto add_character = [&](ImWchar character, const FontFile* file) {
    auto source = std::ranges::find(sources, file, &decltype(sources)::value_type::first);
    if (source == sources.end()) source = sources.insert(source, {file, {}});
    source->second.insert(source->second.end(), 2, character);
  };
  for (const char16_t symbol : preloaded_symbols) add_character(symbol, embedded);
  std::set<ImWchar>& requested = requested_characters_.at(face_index);
  for (const ImWchar character : requested) {
    if (const FontFile* file = find_font_file(character, face_index)) add_character(character, file);
  }
  if (requested.size() > max_cached_character_count) requested.clear();

  for (auto& [file, ranges] : sources) {
    ranges.push_back(0);
    const bool is_merged = file != embedded;
    // Every source gets the embedded font's em size.
    const float height_ratio = file->get_line_height() / embedded->get_line_height();
    fonts_.at(face_index) = add_atlas_font(*file, get_pixel_height(static_cast<Face>(face_index)) * height_ratio,
                                           glyph_ranges_.emplace_back(std::move(ranges)).data(), is_merged);
  }
}

}  // namespace gpuworth
