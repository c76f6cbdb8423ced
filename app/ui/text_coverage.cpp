#include "app/ui/text_coverage.h"

#include <fmt/format.h>

#include <ranges>

#include "app/presentation/presentation_limits.h"
#include "app/ui/fonts.h"
#include "app/ui/utf8.h"

namespace gpuworth {
namespace {

/// The Unicode blocks from Hebrew to Sinhala, Tibetan and Myanmar, Khmer, and the Hebrew and Arabic presentation forms.
constexpr std::array<std::pair<char32_t, char32_t>, 5> complex_script_ranges{
    {{0x0590, 0x0DFF}, {0x0F00, 0x109F}, {0x1780, 0x17FF}, {0xFB1D, 0xFDFF}, {0xFE70, 0xFEFC}}};

/// Of the first character that cannot be drawn, or empty.
std::string describe_undrawable_character(std::string_view text, Face face, Fonts& fonts) {
  while (!text.empty()) {
    const auto [character, byte_count] = decode_utf8(text);
    const std::string_view encoded = text.substr(0, byte_count);
    text.remove_prefix(byte_count);
    if (character < 0x80) continue;
    if (byte_count == 4 && character <= 0xFFFF)
      return fmt::format("\"{}\" cannot be drawn: it is above U+FFFF", encoded);
    const auto contains_character = [&](auto range) { return range.first <= character && character <= range.second; };
    const bool is_complex = std::ranges::any_of(complex_script_ranges, contains_character);
    if (!is_complex && fonts.has_glyph(character, face)) continue;
    return fmt::format("U+{:04X} cannot be drawn: {}", static_cast<uint32_t>(character),
                       is_complex ? "its script needs shaping or right-to-left layout" : "no installed font has it");
  }
  return {};
}

}  // namespace

std::vector<std::string> find_undrawable_texts(const Presentation& presentation, std::optional<size_t> scene_index) {
  Fonts fonts;
  std::vector<std::string> messages;
  const auto check_text = [&](std::string_view text, size_t line, Face face, std::string_view prefix = {}) {
    if (messages.size() >= max_reported_presentation_errors) return;
    if (const std::string cause = describe_undrawable_character(text, face, fonts); !cause.empty())
      messages.push_back(fmt::format("{}:{}: {}{}", presentation.name, line, prefix, cause));
  };
  const std::span scenes(presentation.scenes);
  for (const Scene& scene : scene_index ? scenes.subspan(*scene_index, 1) : scenes) {
    if (scene.page != Page::slide) {
      check_text(scene.caption, scene.line, Face::body, "in the caption, ");
      check_text(scene.note, scene.line, Face::body, "in the note, ");
      continue;
    }
    for (const LocatedText* text : scene.slide.get_texts()) check_text(text->text, text->line, Face::slide_body);
    size_t code_line = 0;
    for (const auto text : std::views::split(scene.slide.code.text, '\n')) {
      check_text(std::string_view(text), scene.slide.code.line, Face::slide_code,
                 fmt::format("in line {} of the code, ", ++code_line));
    }
  }
  return messages;
}

}  // namespace gpuworth
