#pragma once

#include <cstddef>

namespace gpuworth {

/// In pixels.
struct ImageSize {
  size_t width = 0;
  size_t height = 0;

  [[nodiscard]] constexpr size_t get_pixel_count() const { return width * height; }
  bool operator==(const ImageSize&) const = default;
};

}  // namespace gpuworth
