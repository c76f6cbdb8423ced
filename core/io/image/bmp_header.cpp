#include <algorithm>
#include <bit>
#include <cstring>

#include "core/base/error.h"
#include "core/base/units.h"
#include "core/io/image/bmp.h"

namespace gpuworth {
namespace {

enum Compression : uint32_t { uncompressed = 0, rle8 = 1, rle4 = 2, bit_fields = 3, alpha_bit_fields = 6 };

constexpr size_t file_header_size = 14;
constexpr uint32_t os2_header_size = 12;
constexpr size_t masks_offset = 54;

/// The headers and the palette.
struct Head {
  const std::string& path;
  std::string bytes;

  template <class T>
  [[nodiscard]] T at(size_t offset) const {
    if (offset + sizeof(T) > bytes.size()) throw InputError("{}: the BMP is cut short inside its header", path);
    T value{};
    std::memcpy(&value, &bytes[offset], sizeof value);
    return value;
  }
};

void require_supported(const std::string& path, size_t bits, uint32_t compression) {
  const auto is_any_of = [&](std::initializer_list<size_t> depths) { return std::ranges::count(depths, bits) > 0; };
  if (compression == uncompressed && is_any_of({1, 2, 4, 8, 16, 24, 32})) return;
  if ((compression == rle8 && bits == 8) || (compression == rle4 && bits == 4)) return;
  if ((compression == bit_fields || compression == alpha_bit_fields) && is_any_of({16, 32})) return;
  throw InputError("{}: a BMP with {} bits a pixel and compression {} is not supported; save it as PNG", path, bits,
                   compression);
}

std::array<uint32_t, 4> read_masks(const Head& head, uint32_t header_size, size_t bits, uint32_t compression) {
  if (compression == uncompressed && bits == 16) return {0x7C00, 0x3E0, 0x1F, 0};
  if (compression == uncompressed) return {0xFF0000, 0xFF00, 0xFF, bits == 32 ? 0xFF000000 : 0};
  std::array<uint32_t, 4> masks{};
  for (size_t i = 0; i < (header_size >= 56 || compression == alpha_bit_fields ? 4 : 3); ++i) {
    const uint32_t mask = masks.at(i) = head.at<uint32_t>(masks_offset + 4 * i);
    if (mask != 0 && std::countl_zero(mask) + std::popcount(mask) + std::countr_zero(mask) != 32) {
      throw InputError("{}: the BMP's channel masks are damaged", head.path);
    }
  }
  if ((masks[0] | masks[1] | masks[2]) == 0) throw InputError("{}: the BMP's channel masks are empty", head.path);
  return masks;
}

void read_palette(const Head& head, uint32_t header_size, BmpHeader& header) {
  const size_t start = file_header_size + header_size;
  const size_t entry_size = header_size == os2_header_size ? 3 : 4;
  const size_t count = std::min(size_t{1} << header.bits, (header.pixels_offset - start) / entry_size);
  if (count == 0) throw InputError("{}: the BMP's palette is missing", head.path);
  for (size_t i = 0; i < count; ++i) {
    const auto [blue, green, red] = head.at<std::array<uint8_t, 3>>(start + i * entry_size);
    header.palette.at(i) = {red, green, blue, 255};
  }
}

void require_complete(const std::string& path, const BmpHeader& header, size_t file_size) {
  const auto [batch, rows, columns] = header.extent;
  // Two bytes of run-length data give at most 255 pixels. Some writers leave the last row unpadded.
  const size_t least =
      header.run_length ? rows * columns / 128 : header.stride() * (rows - 1) + divide_up(columns * header.bits, 8);
  if (header.pixels_offset + least > file_size) {
    throw InputError("{}: the BMP is cut short: {}x{} pixels need {} or more, and the file has {}", path, columns, rows,
                     format_bytes(header.pixels_offset + least), format_bytes(file_size));
  }
}

}  // namespace

BmpHeader read_bmp_header(const std::string& path, const StoredBytes& file) {
  const Head head{path, file.read(0, std::min(file.size, 2 * kibibyte))};
  const auto size = head.at<uint32_t>(14);
  BmpHeader header;
  header.pixels_offset = head.at<uint32_t>(10);
  if (std::ranges::count(std::array<uint32_t, 8>{12, 16, 40, 52, 56, 64, 108, 124}, size) == 0 ||
      header.pixels_offset < file_header_size + size) {
    throw InputError("{}: the BMP's header is damaged", path);
  }
  if (size == os2_header_size) {
    header.extent = {1, head.at<uint16_t>(20), head.at<uint16_t>(18)};
    header.bits = head.at<uint16_t>(24);
  } else {
    header.extent = {1, static_cast<size_t>(std::llabs(head.at<int32_t>(22))), head.at<uint32_t>(18)};
    header.top_down = head.at<int32_t>(22) < 0;
    header.bits = head.at<uint16_t>(28);
  }
  const uint32_t compression = size >= 40 ? head.at<uint32_t>(30) : uint32_t{uncompressed};
  header.run_length = compression == rle8 || compression == rle4;
  require_supported(path, header.bits, compression);
  if (header.bits > 8) header.masks = read_masks(head, size, header.bits, compression);
  require_fits(path, header.masks[3] != 0 ? ElementType::rgba8 : ElementType::rgb8, header.extent);
  require_complete(path, header, file.size);
  if (header.bits <= 8) read_palette(head, size, header);
  return header;
}

}  // namespace gpuworth
