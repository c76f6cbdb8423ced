#include <libdeflate.h>

#include <cstdlib>
#include <memory>

#include "core/base/error.h"
#include "core/base/units.h"
#include "core/io/image/picture.h"

namespace {

/// stb's own deflate is most of the time it takes to write a frame; it lets us bring a faster one.
unsigned char* deflate_for_stb(unsigned char* data, int size, int* packed_size, int /*quality*/) {
  const std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)> compressor(
      libdeflate_alloc_compressor(2), libdeflate_free_compressor);
  const size_t room = libdeflate_zlib_compress_bound(compressor.get(), size);
  auto* packed = static_cast<unsigned char*>(std::malloc(room));  // stb frees it.
  if (packed != nullptr)
    *packed_size = static_cast<int>(libdeflate_zlib_compress(compressor.get(), data, size, packed, room));
  return packed;
}

}  // namespace

#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STB_IMAGE_WRITE_STATIC
#define STBIW_ZLIB_COMPRESS deflate_for_stb
#define STBIW_CRC32(data, size) libdeflate_crc32(0, data, size)
#include <stb_image_write.h>

namespace gpuworth {
namespace {

void append_to_string(void* text, void* bytes, int size) {
  static_cast<std::string*>(text)->append(static_cast<const char*>(bytes), size);
}

template <class Writer, class... Extra>
std::string encode(Writer writer, ElementType type, Extent extent, std::span<const std::byte> pixels, Extra... extra) {
  require_encodable(type, extent);
  std::string file;
  file.reserve(pixels.size() + 4 * extent.rows + kibibyte);  // Growing would hold it twice.
  if (writer(append_to_string, &file, static_cast<int>(extent.columns), static_cast<int>(extent.rows),
             static_cast<int>(size_of(type)), pixels.data(), extra...) == 0) {
    throw std::bad_alloc();
  }
  return file;
}

}  // namespace

void require_encodable(ElementType type, Extent extent) {
  // stb counts bytes in an int.
  if (extent.elements() * size_of(type) + 4 * extent.rows > 3 * gibibyte / 2) {
    throw InputError("{}x{} pixels are past the limit of 1.5 GiB for saving as PNG or BMP: use .npy", extent.columns,
                     extent.rows);
  }
}

std::string encode_png(ElementType type, Extent extent, std::span<const std::byte> pixels) {
  // Left alone, stb tries all five filters on every row. "Up" suits both frames and photographs.
  [[maybe_unused]] static const int filter = stbi_write_force_png_filter = 2;
  return encode(stbi_write_png_to_func, type, extent, pixels, 0);
}

std::string encode_bmp(ElementType type, Extent extent, std::span<const std::byte> pixels) {
  return encode(stbi_write_bmp_to_func, type, extent, pixels);
}

}  // namespace gpuworth
