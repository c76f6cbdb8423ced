#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <string>

#include "core/problem/source.h"

namespace gpuworth {

/// A file's bytes, on disk or in memory.
struct StoredBytes {
  size_t size = 0;
  std::function<std::string(size_t offset, size_t count)> read;
};

StoredBytes stored_in_memory(std::string bytes);

using Rgba = std::array<uint8_t, 4>;

struct BmpHeader {
  Extent extent;
  bool top_down = false;
  bool run_length = false;
  size_t bits = 0;  ///< A pixel.
  size_t pixels_offset = 0;
  std::array<uint32_t, 4> masks{};  ///< Red, green, blue and alpha, above 8 bits a pixel.
  std::array<Rgba, 256> palette{};

  [[nodiscard]] size_t stride() const { return (extent.columns * bits + 31) / 32 * 4; }
};

/// Refuses a variant that cannot be read, and a size that the file or the memory cannot hold. `path` is for messages.
BmpHeader read_bmp_header(const std::string& path, const StoredBytes& file);
/// The rows of RLE4 or RLE8 data as palette indices, a byte each and `stride` apart.
std::string expand_runs(const std::string& path, const BmpHeader& header, std::string_view data, size_t stride);
/// Pixels are decoded as they are read, so no second copy is held.
Source open_bmp(const std::string& path, StoredBytes file);

}  // namespace gpuworth
