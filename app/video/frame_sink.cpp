#include "app/video/frame_sink.h"

#include <cstring>

#include "core/io/image/picture.h"

namespace gpuworth {

std::string encode_png(const Frame& frame) {
  const auto width = static_cast<size_t>(frame.size.width);
  const auto height = static_cast<size_t>(frame.size.height);
  std::vector<std::byte> rgb(width * height * 3);
  for (size_t y = 0; y < height; ++y) {
    const uint32_t* from = &frame.pixels[(height - 1 - y) * width];
    std::byte* to = &rgb[y * width * 3];
    for (size_t x = 0; x < width; ++x) std::memcpy(to + 3 * x, from + x, 3);
  }
  return encode_png(ElementType::rgb8, {1, height, width}, rgb);
}

}  // namespace gpuworth
