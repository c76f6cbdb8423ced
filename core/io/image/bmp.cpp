#include "core/io/image/bmp.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <filesystem>

#include "core/base/units.h"
#include "core/problem/operands.h"

namespace gpuworth {
namespace {

/// One channel of a pixel, scaled to the nearest of 256 levels.
class ChannelMask {
 public:
  explicit ChannelMask(uint32_t mask)
      : mask_(mask),
        shift_(std::countr_zero(mask) % 32),
        scale_(mask == 0 ? 0 : (uint64_t{255} << fraction_bits) / (mask >> shift_)) {}

  [[nodiscard]] uint8_t of(uint32_t pixel) const {
    return static_cast<uint8_t>((((pixel & mask_) >> shift_) * scale_ + (uint64_t{1} << (fraction_bits - 1))) >>
                                fraction_bits);
  }

 private:
  static constexpr int fraction_bits = 48;
  uint32_t mask_;
  int shift_;
  uint64_t scale_;
};

/// `stored` begins at the byte that holds the first pixel, `skipped` bits in.
void unpack(const BmpHeader& header, const uint8_t* stored, size_t skipped, size_t channels, std::span<uint8_t> out) {
  const size_t bits = header.bits;
  const std::array masks{ChannelMask(header.masks[0]), ChannelMask(header.masks[1]), ChannelMask(header.masks[2]),
                         ChannelMask(header.masks[3])};
  for (size_t at = 0, bit = skipped; at < out.size(); at += channels, bit += bits) {
    const uint8_t* bytes = stored + bit / 8;
    Rgba colour{};
    if (bits <= 8) {
      colour = header.palette[bytes[0] >> (8 - bits - bit % 8) & ((1U << bits) - 1)];
    } else if (bits == 24) {
      colour = {bytes[2], bytes[1], bytes[0], 0};
    } else {
      uint32_t pixel = bytes[0] | bytes[1] << 8;
      if (bits == 32) std::memcpy(&pixel, bytes, sizeof pixel);
      colour = {masks[0].of(pixel), masks[1].of(pixel), masks[2].of(pixel), masks[3].of(pixel)};
    }
    for (size_t i = 0; i < 3; ++i) out[at + i] = colour[i];
    if (channels == 4) out[at + 3] = colour[3];
  }
}

Source pixels_of(const std::string& path, const StoredBytes& file, const BmpHeader& header, ElementType type) {
  return {std::filesystem::path(path).filename(), type, header.extent, [=](size_t first, std::span<std::byte> into) {
            const auto [batch, rows, columns] = header.extent;
            for (std::span out(data_as<uint8_t>(into), into.size()); !out.empty();) {
              const size_t row = header.top_down ? first / columns : rows - 1 - first / columns;
              const size_t bit = first % columns * header.bits;
              const size_t count = std::min(out.size() / size_of(type), columns - first % columns);
              const std::string stored = file.read(header.pixels_offset + row * header.stride() + bit / 8,
                                                   divide_up(bit % 8 + count * header.bits, 8));
              unpack(header, reinterpret_cast<const uint8_t*>(stored.data()), bit % 8, size_of(type),
                     out.first(count * size_of(type)));
              out = out.subspan(count * size_of(type));
              first += count;
            }
          }};
}

/// Writers leave alpha at 0, or at 255, when they mean nothing by it.
bool uses_alpha(const Source& picture) {
  Rgba corner{};
  picture.read(0, std::as_writable_bytes(std::span(&corner, 1)));
  if (corner[3] != 0 && corner[3] != 255) return true;
  std::vector<Rgba> pixels;
  for (size_t first = 0; first < picture.extent.elements(); first += pixels.size()) {
    pixels.resize(std::min(4 * mebibyte, picture.extent.elements() - first));
    picture.read_in_parallel(first, std::as_writable_bytes(std::span(pixels)));
    if (std::ranges::any_of(pixels, [&](const Rgba& pixel) { return pixel[3] != corner[3]; })) return true;
  }
  return false;
}

}  // namespace

StoredBytes stored_in_memory(std::string bytes) {
  const auto kept = std::make_shared<const std::string>(std::move(bytes));
  return {kept->size(), [kept](size_t offset, size_t count) { return kept->substr(offset, count); }};
}

Source open_bmp(const std::string& path, StoredBytes file) {
  const BmpHeader stored = read_bmp_header(path, file);
  BmpHeader header = stored;
  if (stored.run_length) {
    header.bits = 8;
    header.pixels_offset = 0;
    const std::string runs = file.read(stored.pixels_offset, file.size - stored.pixels_offset);
    file = stored_in_memory(expand_runs(path, stored, runs, header.stride()));
  }
  const bool has_alpha = header.masks[3] != 0 && uses_alpha(pixels_of(path, file, header, ElementType::rgba8));
  return pixels_of(path, file, header, has_alpha ? ElementType::rgba8 : ElementType::rgb8);
}

}  // namespace gpuworth
