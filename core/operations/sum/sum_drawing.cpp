#include "core/operations/sum/sum_drawing.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/operations/drawing.h"

namespace gpuworth {
namespace {

/// A horizontal or vertical line in a digit that is 1 wide and 2 high.
struct DigitSegment {
  float left, top, right, bottom;
};

/// The segments a to g, and the decimal point.
constexpr std::array<DigitSegment, 8> digit_segments{{{0.16F, 0, 0.84F, 0},
                                                      {1, 0.16F, 1, 0.84F},
                                                      {1, 1.16F, 1, 1.84F},
                                                      {0.16F, 2, 0.84F, 2},
                                                      {0, 1.16F, 0, 1.84F},
                                                      {0, 0.16F, 0, 0.84F},
                                                      {0.16F, 1, 0.84F, 1},
                                                      {0, 2, 0, 2}}};

/// One bit for each of `digit_segments`. The letters are those of "1e9", "inf" and "nan".
unsigned get_segment_mask(char character) {
  constexpr std::string_view characters = "0123456789-.einfa";
  constexpr std::array<uint8_t, characters.size()> masks{0x3F, 0x06, 0x5B, 0x4F, 0x66, 0x6D, 0x7D, 0x07, 0x7F,
                                                         0x6F, 0x40, 0x80, 0x79, 0x04, 0x54, 0x71, 0x77};
  return masks.at(characters.find(character));
}

float get_character_advance(char character) { return character == '.' ? 0.5F : 1.5F; }

/// `line` is in pixels, and has round caps.
void draw_segment(DigitSegment line, float radius, ImageSize size, std::span<uint32_t> pixels) {
  const auto to_index = [](float value, size_t limit) {
    return std::min(static_cast<size_t>(std::max(value, 0.0F)), limit);
  };
  const size_t x_end = to_index(line.right + radius + 2, size.width);
  const size_t y_end = to_index(line.bottom + radius + 2, size.height);
  for (size_t y = to_index(line.top - radius, size.height); y < y_end; ++y) {
    for (size_t x = to_index(line.left - radius, size.width); x < x_end; ++x) {
      const float dx = static_cast<float>(x) - std::clamp(static_cast<float>(x), line.left, line.right);
      const float dy = static_cast<float>(y) - std::clamp(static_cast<float>(y), line.top, line.bottom);
      const float coverage = std::clamp(radius + 0.5F - std::sqrt(dx * dx + dy * dy), 0.0F, 1.0F);
      add_colour(pixels[y * size.width + x], {240, 240, 245}, coverage);
    }
  }
}

}  // namespace

void draw_sum(const Shape& shape, const Operands& operands, ImageSize size, std::span<uint32_t> pixels) {
  draw_input_backdrop(shape, operands, size, pixels);
  std::string text = shape.type == ElementType::f32 ? fmt::format("{:.7g}", *data_as<float>(operands.outputs[0]))
                                                    : std::to_string(*data_as<uint32_t>(operands.outputs[0]));
  std::erase(text, '+');
  // Right-aligned, and clear of the Live view's panel on the left.
  const float unit = static_cast<float>(size.width) / 34;
  const float top = static_cast<float>(size.height) / 2 - unit;
  float left = static_cast<float>(size.width) * 0.95F;
  for (const char character : text) left -= get_character_advance(character) * unit;
  for (const char character : text) {
    for (size_t index = 0; index < digit_segments.size(); ++index) {
      if ((get_segment_mask(character) >> index & 1) == 0) continue;
      const DigitSegment line = digit_segments[index];
      draw_segment({left + line.left * unit, top + line.top * unit, left + line.right * unit, top + line.bottom * unit},
                   unit * (character == '.' ? 0.14F : 0.1F), size, pixels);
    }
    left += get_character_advance(character) * unit;
  }
}

}  // namespace gpuworth
