#include "app/presentation/slide_image.h"

#include <bit>
#include <map>

#include "app/presentation/presentation_limits.h"
#include "core/base/input_limit.h"
#include "core/io/image/picture.h"

namespace gpuworth {
namespace {

/// An operand's preview is too small to fill a screen, so this averages down only to `max_slide_image_side`.
SharedPreview read_slide_image(const std::string& path) {
  const Source source = read_picture(path);
  const Extent extent = source.extent;
  const size_t factor = divide_up(std::max(extent.rows, extent.columns), max_slide_image_side);
  const size_t channel_count = size_of(source.type);
  Preview image{source.type, extent, divide_up(extent.rows, factor), divide_up(extent.columns, factor), {}};
  image.cells.reserve(image.rows * image.columns);
  std::vector<uint8_t> rows(factor * extent.columns * channel_count);
  for (size_t top = 0; top < extent.rows; top += factor) {
    const size_t height = std::min(factor, extent.rows - top);
    source.read(top * extent.columns,
                std::as_writable_bytes(std::span(rows).first(height * extent.columns * channel_count)));
    for (size_t left = 0; left < extent.columns; left += factor) {
      const size_t width = std::min(factor, extent.columns - left);
      std::array<uint8_t, 4> pixel{0, 0, 0, 255};
      for (size_t channel = 0; channel < channel_count; ++channel) {
        size_t sum = width * height / 2;
        for (size_t y = 0; y < height; ++y) {
          for (size_t x = left; x < left + width; ++x) sum += rows[(y * extent.columns + x) * channel_count + channel];
        }
        pixel[channel] = static_cast<uint8_t>(sum / (width * height));
      }
      image.cells.push_back(std::bit_cast<uint32_t>(pixel));
    }
  }
  return std::make_shared<const Preview>(std::move(image));
}

}  // namespace

void load_slide_images(Presentation& presentation) {
  std::map<std::string, SharedPreview> images;
  size_t byte_count = 0;
  presentation.check_each_scene([&](const Scene& scene) {
    const std::string& path = scene.slide.image_path;
    if (path.empty() || scene.slide.image || images.contains(path) || byte_count > max_slide_image_bytes) return;
    byte_count += images.emplace(path, read_slide_image(path)).first->second->cells.size() * sizeof(uint32_t);
    require_within_limit(path, "size of all decoded slide images in bytes", byte_count, max_slide_image_bytes);
  });
  for (Scene& scene : presentation.scenes) {
    if (!scene.slide.image) scene.slide.image = images[scene.slide.image_path];
  }
}

}  // namespace gpuworth
