// One thread computes one byte from its 25 neighbours. Limited by load instructions: each input byte is loaded 25
// times, and one at a time.

#pragma once

#include "core/operations/blur/blur.h"
#include "gpuworth/kernel.h"

namespace gpuworth::portable {

/// One byte of the output. `load_byte` takes a byte's index in the source. `x` and `y` are a pixel's column and row.
auto compute_blurred_byte(const auto& load_byte, const auto& channel, const auto& x, const auto& y,
                          const auto& channels, const auto& columns, const auto& rows) {
  const auto clamp_neighbour = [](const auto& centre, uint32_t tap, const auto& count) {
    return min(max(centre + tap, 2) - 2, count - 1);
  };
  const auto find_column = [&](uint32_t tap) { return clamp_neighbour(x, tap, columns) * channels + channel; };
  const std::array offsets{find_column(0), find_column(1), find_column(2), find_column(3), find_column(4)};
  const auto filter_row = [&](uint32_t tap) {
    const auto start = clamp_neighbour(y, tap, rows) * (columns * channels);
    const auto weigh = [&](uint32_t i) {
      return load_byte(start + offsets[i]) * (blur_weights[tap] * blur_weights[i]);
    };
    return weigh(0) + weigh(1) + weigh(2) + weigh(3) + weigh(4);
  };
  const auto total = filter_row(0) + filter_row(1) + filter_row(2) + filter_row(3) + filter_row(4);
  return (total + 128) >> 8;
}

/// The range is the channels by the columns by the rows.
inline auto make_naive_blur_kernel() {
  return kernel("blur", {"source", "blurred"}, [](auto id, auto source, auto blurred) {
    const auto load_byte = [&](const auto& index) { return source[index] | 0; };  // A value, and not a reference.
    blurred[(id.z * id.height + id.y) * id.width + id.x] =
        compute_blurred_byte(load_byte, id.x, id.y, id.z, id.width, id.height, id.depth);
  });
}

}  // namespace gpuworth::portable
