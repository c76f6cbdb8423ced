#include "core/problem/array_image.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>

#include "core/base/parallel.h"
#include "core/problem/operands.h"

namespace gpuworth {
namespace {

constexpr size_t image_rows_per_task = 64;
/// Bilinear filtering by the display's driver covers this much minification without visible aliasing.
constexpr double max_driver_minification = 1.35;
constexpr size_t palette_size = 1024;

ImageSize get_reduced_size(Extent extent, size_t factor) {
  return {std::max<size_t>(1, extent.columns / factor), std::max<size_t>(1, extent.rows / factor)};
}

size_t select_reduction_factor(Extent extent, ImageSize display_size, size_t pixel_capacity) {
  const double x_ratio = static_cast<double>(extent.columns) / static_cast<double>(display_size.width);
  const double y_ratio = static_cast<double>(extent.rows) / static_cast<double>(display_size.height);
  const double ratio = std::max(std::min(x_ratio, y_ratio), std::max(x_ratio, y_ratio) / max_cropped_aspect_ratio);
  auto factor = static_cast<size_t>(std::max(1.0, std::ceil(ratio - (max_driver_minification - 1))));
  while (get_reduced_size(extent, factor).get_pixel_count() > pixel_capacity) ++factor;
  return factor;
}

uint32_t load_pixel(const uint8_t* bytes) {
  uint32_t pixel = 0;
  std::memcpy(&pixel, bytes, sizeof pixel);
  return pixel;
}

/// Each pixel is the mean of a 2x2 grid of samples from its `factor` x `factor` block: for a factor of 2, of all of it.
ImageSize reduce_image(const ArrayDescriptor& image, const uint8_t* source, size_t factor, uint32_t* pixels) {
  const Extent extent = image.extent;
  const ImageSize size = get_reduced_size(extent, factor);
  parallel_ranges(size.height, image_rows_per_task, [&](size_t begin, size_t end) {
    // Locals, since a store of bytes could alias anything that is captured.
    const size_t pixel_bytes = size_of(image.type);
    const size_t row_bytes = extent.columns * pixel_bytes;
    const size_t width = size.width;
    const size_t block_bytes = factor * pixel_bytes;
    const size_t x_gap = std::min(factor, extent.columns) / 2 * pixel_bytes;
    const size_t y_gap = std::min(factor, extent.rows) / 2 * row_bytes;
    const uint32_t alpha = pixel_bytes == 3 ? std::bit_cast<uint32_t>(std::array<uint8_t, 4>{0, 0, 0, 255}) : 0;
    std::vector<uint8_t> line_buffer(row_bytes + 1);  // `load_pixel` reads a byte past an RGB pixel.
    uint8_t* line = line_buffer.data();
    for (size_t y = begin; y < end; ++y) {
      const uint8_t* upper = source + y * factor * row_bytes;
      for (size_t i = 0; i < row_bytes; ++i) line[i] = static_cast<uint8_t>((upper[i] + upper[i + y_gap] + 1) >> 1);
      uint32_t* row = pixels + y * width;
      for (size_t x = 0; x < width; ++x) {
        const uint32_t left = load_pixel(line + x * block_bytes);
        const uint32_t right = load_pixel(line + x * block_bytes + x_gap);
        row[x] = ((left & right) + ((left ^ right) >> 1 & 0x7F7F7F7F)) | alpha;
      }
    }
  });
  return size;
}

template <class T>
void draw_heat_map(const T* values, Extent extent, const HeatScale& scale, ImageSize size, uint32_t* pixels) {
  const double low = scale.get_low();
  const double step = (scale.get_high() - low) / (palette_size - 1);
  const double entries_per_unit = step > 0 ? 1 / step : 0;
  std::vector<uint32_t> palette(palette_size);
  for (size_t index = 0; index < palette_size; ++index)
    palette[index] = scale.get_colour(low + step * static_cast<double>(index));
  const uint32_t non_finite_colour = scale.get_colour(NAN);
  std::vector<size_t> columns(size.width);
  for (size_t x = 0; x < size.width; ++x) columns[x] = x * extent.columns / size.width;

  parallel_ranges(size.height, image_rows_per_task, [&](size_t begin, size_t end) {
    for (size_t y = begin; y < end; ++y) {
      const T* row = values + y * extent.rows / size.height * extent.columns;
      std::ranges::transform(columns, pixels + y * size.width, [&](size_t column) {
        const double value = row[column];
        if (!std::isfinite(value)) return non_finite_colour;
        const double position = std::min((value - low) * entries_per_unit + 0.5, palette_size - 1.0);
        return palette[static_cast<int>(std::max(position, 0.0))];
      });
    }
  });
}

}  // namespace

ArrayImage draw_array(const ArrayDescriptor& array, std::span<const std::byte> bytes, ImageSize display_size,
                      std::span<uint32_t> pixels) {
  const Extent extent = array.extent;
  if (is_pixel(array.type)) {
    const size_t factor = select_reduction_factor(extent, display_size, pixels.size());
    return {reduce_image(array, data_as<uint8_t>(bytes), factor, pixels.data())};
  }
  const ImageSize size{std::min(extent.columns, display_size.width), std::min(extent.rows, display_size.height)};
  const HeatScale scale(*make_preview(source_viewing("", array.type, extent, bytes)));
  with_number_type(array.type,
                   [&]<class T>(T) { draw_heat_map(data_as<T>(bytes), extent, scale, size, pixels.data()); });
  return {size, ValueRange{scale.get_low(), scale.get_high()}};
}

}  // namespace gpuworth
