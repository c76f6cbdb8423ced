#include "app/ui/system_fonts.h"

#include <fontconfig/fontconfig.h>
#include <stb_truetype.h>

#include <span>

#include "core/base/error.h"
#include "core/base/file.h"

namespace gpuworth {
namespace {

std::shared_ptr<FcFontSet> sort_system_fonts(FcConfig* config, bool is_bold) {
  const char* query = is_bold ? "sans-serif:bold" : "sans-serif:regular";
  const std::shared_ptr<FcPattern> pattern(FcNameParse(reinterpret_cast<const FcChar8*>(query)), FcPatternDestroy);
  FcConfigSubstitute(config, pattern.get(), FcMatchPattern);
  FcDefaultSubstitute(pattern.get());
  FcResult result{};
  // Untrimmed, because a preferred font may be in a format that the rasterizer cannot read.
  FcFontSet* fonts = FcFontSort(config, pattern.get(), FcFalse, nullptr, &result);
  return {fonts != nullptr ? fonts : FcFontSetCreate(), FcFontSetDestroy};
}

}  // namespace

std::optional<FontFile> FontFile::parse(std::string_view data, int collection_index) {
  const auto* bytes = reinterpret_cast<const unsigned char*>(data.data());
  const int offset = stbtt_GetFontOffsetForIndex(bytes, collection_index);
  const auto info = std::make_shared<stbtt_fontinfo>();
  if (offset < 0 || stbtt_InitFont(info.get(), bytes, offset) == 0) return std::nullopt;
  FontFile file;
  file.data = data;
  file.collection_index = collection_index;
  file.info_ = info;
  return file;
}

bool FontFile::has_glyph(char32_t character) const {
  return stbtt_FindGlyphIndex(info_.get(), static_cast<int>(character)) != 0;
}

float FontFile::get_line_height() const {
  return stbtt_ScaleForMappingEmToPixels(info_.get(), 1) / stbtt_ScaleForPixelHeight(info_.get(), 1);
}

float FontFile::get_ascent() const {
  int ascent = 0;
  stbtt_GetFontVMetrics(info_.get(), &ascent, nullptr, nullptr);
  return static_cast<float>(ascent) * stbtt_ScaleForMappingEmToPixels(info_.get(), 1);
}

float FontFile::get_advance(char32_t character) const {
  int advance = 0;
  stbtt_GetCodepointHMetrics(info_.get(), static_cast<int>(character), &advance, nullptr);
  return static_cast<float>(advance) * stbtt_ScaleForMappingEmToPixels(info_.get(), 1);
}

const FontFile* SystemFonts::find_font(char32_t character, bool is_bold) {
  if (!config_) {
    FcConfig* config = FcInitLoadConfigAndFonts();
    if (config == nullptr) return nullptr;
    config_.reset(config, FcConfigDestroy);
  }
  std::shared_ptr<FcFontSet>& fonts = sorted_fonts_[is_bold ? 1 : 0];
  if (!fonts) fonts = sort_system_fonts(config_.get(), is_bold);
  for (const FcPattern* font : std::span(fonts->fonts, fonts->nfont)) {
    FcCharSet* coverage = nullptr;
    FcChar8* path = nullptr;
    int index = 0;
    if (FcPatternGetCharSet(font, FC_CHARSET, 0, &coverage) != FcResultMatch ||
        FcCharSetHasChar(coverage, character) == FcFalse ||
        FcPatternGetString(font, FC_FILE, 0, &path) != FcResultMatch)
      continue;
    FcPatternGetInteger(font, FC_INDEX, 0, &index);
    // The upper 16 bits select an instance of a variable font; the rasterizer draws only the default one.
    const std::optional<FontFile>& file = load_font(reinterpret_cast<const char*>(path), index & 0xFFFF);
    if (file && file->has_glyph(character)) return &*file;
  }
  return nullptr;
}

const std::optional<FontFile>& SystemFonts::load_font(const std::string& path, int collection_index) {
  const auto [entry, is_new] = loaded_fonts_.try_emplace({path, collection_index});
  LoadedFont& font = entry->second;
  if (!is_new) return font.file;
  try {
    const InputFile input(path);
    font.data = input.text(0, input.size());
  } catch (const InputError&) {
    return font.file;  // fontconfig's cache can list a file that is gone or unreadable.
  }
  font.file = FontFile::parse(font.data, collection_index);
  if (!font.file) font.data = std::string();
  return font.file;
}

}  // namespace gpuworth
