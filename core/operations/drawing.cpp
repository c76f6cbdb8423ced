#include "core/operations/drawing.h"

#include <algorithm>
#include <bit>

#include "core/problem/array_image.h"

namespace gpuworth {

uint32_t pack_colour(Rgb colour) {
  std::array<uint8_t, 4> bytes{0, 0, 0, 255};
  for (size_t channel = 0; channel < 3; ++channel)
    bytes[channel] = static_cast<uint8_t>(std::min(colour[channel], 255.0F));
  return std::bit_cast<uint32_t>(bytes);
}

void add_colour(uint32_t& pixel, Rgb colour, float intensity) {
  const auto bytes = std::bit_cast<std::array<uint8_t, 4>>(pixel);
  for (size_t channel = 0; channel < 3; ++channel)
    colour[channel] = colour[channel] * intensity + static_cast<float>(bytes[channel]);
  pixel = pack_colour(colour);
}

void draw_input_backdrop(const Shape& shape, const Operands& operands, ImageSize size, std::span<uint32_t> pixels) {
  std::vector<uint32_t> input(pixels.size());
  const ImageSize input_size = draw_array(describe_arrays(shape).inputs[0], operands.inputs[0], size, input).size;
  std::vector<size_t> columns(size.width);
  for (size_t x = 0; x < size.width; ++x) columns[x] = x * input_size.width / size.width;
  const uint32_t opaque = pack_colour({});
  for (size_t y = 0; y < size.height; ++y) {
    const uint32_t* row = &input[y * input_size.height / size.height * input_size.width];
    std::ranges::transform(columns, &pixels[y * size.width],
                           [=](size_t column) { return (row[column] >> 2 & 0x3F3F3F3F) | opaque; });
  }
}

}  // namespace gpuworth
