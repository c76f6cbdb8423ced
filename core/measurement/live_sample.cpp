#include "core/measurement/live_sample.h"

#include <algorithm>

namespace gpuworth {

std::vector<ArrayImage> draw_live_images(const Shape& shape, const Operands& operands, ImageSize display_size,
                                         std::span<uint32_t> pixels) {
  const ImageSize size{std::clamp<size_t>(display_size.width, 1, max_live_display_size.width),
                       std::clamp<size_t>(display_size.height, 1, max_live_display_size.height)};
  if (shape.operation->draw_output != nullptr) {
    shape.operation->draw_output(shape, operands, size, pixels.first(size.get_pixel_count()));
    return {ArrayImage{size}};
  }
  const auto [inputs, outputs] = describe_arrays(shape);
  std::vector images{draw_array(outputs.front(), operands.outputs.front(), size,
                                pixels.first(max_live_display_size.get_pixel_count()))};
  const ImageSize thumbnail_size{divide_up(size.width, 6), divide_up(size.height, 6)};
  for (size_t index = 0; index < std::min(inputs.size(), max_thumbnail_count); ++index) {
    pixels = pixels.subspan(images.back().size.get_pixel_count());
    images.push_back(
        draw_array(inputs[index], operands.inputs[index], thumbnail_size, pixels.first(max_thumbnail_pixel_count)));
  }
  return images;
}

}  // namespace gpuworth
