#include "core/io/image/exif.h"

#include <libexif/exif-data.h>
#include <libexif/exif-utils.h>

#include <cstring>
#include <vector>

namespace gpuworth {
namespace {

/// Returns the value of the orientation tag, or 1 (top left) if there is none.
unsigned parse_orientation(std::string_view exif) {
  if (exif.empty()) return 1;
  const std::string segment = std::string(exif.starts_with(exif_identifier) ? "" : exif_identifier).append(exif);
  const std::unique_ptr<ExifData, decltype(&exif_data_unref)> data(
      exif_data_new_from_data(reinterpret_cast<const unsigned char*>(segment.data()),
                              static_cast<unsigned>(segment.size())),
      exif_data_unref);
  const ExifEntry* entry = data ? exif_content_get_entry(data->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION) : nullptr;
  return entry != nullptr && entry->size >= 2 ? exif_get_short(entry->data, exif_data_get_byte_order(data.get())) : 1;
}

}  // namespace

Source apply_exif_orientation(const Source& image, std::string_view exif) {
  const unsigned orientation = parse_orientation(exif);
  if (orientation < 2 || orientation > 8) return image;
  const bool transposed = orientation >= 5;
  const bool from_right = orientation == 2 || orientation == 3 || orientation == 7 || orientation == 8;
  const bool from_bottom = orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
  const auto [batch, rows, columns] = image.extent;
  const Extent extent = transposed ? Extent{batch, columns, rows} : image.extent;
  const size_t size = size_of(image.type);

  HostMemory memory(image.bytes());
  std::vector<std::byte> line(columns * size);
  for (size_t row = 0; row < rows; ++row) {
    image.read((from_bottom ? rows - 1 - row : row) * columns, line);
    for (size_t column = 0; column < columns; ++column) {
      const size_t index = transposed ? column * rows + row : row * columns + column;
      std::memcpy(&memory.bytes()[index * size], &line[(from_right ? columns - 1 - column : column) * size], size);
    }
  }
  return source_owning(image.name, image.type, extent, std::move(memory));
}

}  // namespace gpuworth
