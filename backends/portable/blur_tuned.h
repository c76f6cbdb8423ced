// The filter is separable. A thread slides down a column of 32-bit words and adds five rows into shared memory; then it
// adds five neighbours along each row. Sums fit in 16 bits, so one instruction works on two bytes: the even ones of a
// word, or the odd ones. Limited by integer instructions.

#pragma once

#include "backends/portable/blur_naive.h"
#include "gpuworth/kernel.h"

namespace gpuworth::portable {

/// Threads at each side of a group that only supply neighbours.
constexpr uint32_t blur_halo_words = 4;
/// Rows in shared memory at once. More would leave room for fewer groups on a multiprocessor.
constexpr uint32_t blur_rows_per_phase = 4;

struct BlurTiling {
  uint32_t channels;
  uint32_t tile_rows;      ///< A multiple of 4, and of `blur_rows_per_phase`.
  uint32_t row_remainder;  ///< The bytes of a row, modulo 4.

  /// The two pixels at either side of a row, where columns are clamped.
  [[nodiscard]] uint32_t get_margin_bytes() const { return 2 * channels; }
};

/// The four bytes that start `word` words after byte `row_start`.
auto load_blur_word(const auto& words, const auto& row_start, const auto& word, const auto& last_word,
                    bool is_aligned) {
  const auto index = row_start / 4 + word;
  if (is_aligned) return words[min(index, last_word)] | 0;
  const auto shift = row_start % 4 * 8;
  return (words[min(index, last_word)] >> shift) | ((words[min(index + 1, last_word)] << 1) << (shift ^ 31));
}

/// The weighted sum of five of `values`, from `first`.
auto filter_blur_column(const auto& values, uint32_t first) {
  return values[first] + values[first + 4] + (values[first + 1] + values[first + 3]) * 4 + values[first + 2] * 6;
}

/// Writes the bytes of each word that overlaps a row's margins. The grid's first threads take one byte each, which
/// saves a second launch.
void blur_edge_bytes(auto& id, const auto& source, const auto& blurred_bytes, const auto& rows, const auto& row_bytes,
                     BlurTiling tiling) {
  const uint32_t channels = tiling.channels;
  const uint32_t margin = tiling.get_margin_bytes();
  // A boundary is where a row starts, or the last one ends. Rounding its margins out to words adds up to four bytes.
  const uint32_t bytes_per_boundary = 2 * margin + 4;
  const auto last_byte = id.variable(rows * row_bytes - 1, "last_byte");
  const auto load_byte = [&](const auto& index) { return (source[min(index, last_byte) / 4] >> index % 4 * 8) & 255; };
  loop(id.y * id.width + id.x, (rows + 1) * bytes_per_boundary, id.width * id.height, [&](auto edge_index) {
    const auto boundary = edge_index / bytes_per_boundary * row_bytes;
    const auto index = id.variable((max(boundary, margin) - margin) / 4 * 4 + edge_index % bytes_per_boundary, "index");
    when(index / 4 * 4 < boundary + margin && index <= last_byte, [&] {
      const auto offset = index % row_bytes;
      blurred_bytes[min(index, last_byte)] = compute_blurred_byte(
          load_byte, offset % channels, offset / channels, index / row_bytes, channels, row_bytes / channels, rows);
    });
  });
}

/// `blurred` and `blurred_bytes` are one array. No word is written through both, because GL stores a byte by updating
/// its whole word.
inline auto make_tuned_blur_kernel(BlurTiling tiling) {
  const auto body = [tiling](auto id, auto source, auto blurred, auto blurred_bytes, auto rows, auto row_bytes) {
    constexpr uint32_t even_bytes = 0x00FF00FF;
    constexpr uint32_t halo = blur_halo_words;
    auto sums = shared_array<uint32_t>(id, 2 * blur_rows_per_phase * id.group_size, "sums");
    const auto top = id.variable(id.group_y * tiling.tile_rows, "top");
    const auto word = id.variable(max(id.group_x * (id.group_size - 2 * halo) + id.local_x, halo) - halo, "word");
    const auto last_word = id.variable((rows * row_bytes - 1) / 4, "last_word");

    std::vector<std::decay_t<decltype(word)>> even;
    std::vector<std::decay_t<decltype(word)>> odd;
    even.reserve(tiling.tile_rows + 4);
    odd.reserve(tiling.tile_rows + 4);
    for (uint32_t y = 0; y < tiling.tile_rows + 4; ++y) {
      const auto row = min(max(top + y, 2) - 2, rows - 1);
      const auto bytes = load_blur_word(source, row * row_bytes, word, last_word, tiling.row_remainder == 0);
      even.push_back(bytes & even_bytes);
      odd.push_back((bytes >> 8) & even_bytes);
    }

    const auto get_sum_index = [&](uint32_t y) { return id.local_x + y % blur_rows_per_phase * id.group_size; };
    const auto write_row = [&](uint32_t y) {
      // How far before the row's start its first word begins.
      const uint32_t lead = y * tiling.row_remainder % 4;
      const auto load_sums = [&](uint32_t i) { return load_vector<2>(sums, get_sum_index(y) + i - 3); };
      const std::array window{load_sums(0), load_sums(1), load_sums(2), load_sums(3), load_sums(4), load_sums(5)};
      auto totals = make_variables<2>(id, 0x00800080U, "total");
      for (uint32_t parity = 0; parity < 2; ++parity) {
        for (uint32_t tap = 0; tap < 5; ++tap) {
          // Adds bytes i and i + 2 of the window, whose byte 12 is this thread's first.
          const uint32_t i = 12 + parity - lead + tap * tiling.channels - 2 * tiling.channels;
          const auto& pair = window[i / 4][i % 2];
          totals[parity] += (i % 4 < 2 ? pair : pair >> 16) * blur_weights[tap];
          if (i % 4 >= 2) totals[parity] += window[i / 4 + 1][i % 2] * (blur_weights[tap] << 16);
        }
      }
      const auto bytes = ((totals[0] >> 8) & even_bytes) | (totals[1] & ~even_bytes);
      const auto row = top + y;
      const uint32_t margin = tiling.get_margin_bytes();
      when(row < rows && word * 4 >= lead + margin && word * 4 + (4 - lead + margin) <= row_bytes,
           [&] { blurred[min(row * row_bytes / 4 + word, last_word)] = bytes; });
    };
    for (uint32_t first = 0; first < tiling.tile_rows; first += blur_rows_per_phase) {
      if (first > 0) id.barrier();
      for (uint32_t y = first; y < first + blur_rows_per_phase; ++y)
        store_vector(sums, get_sum_index(y), filter_blur_column(even, y), filter_blur_column(odd, y));
      id.barrier();
      when(id.local_x >= halo && id.local_x < id.group_size - halo, [&] {
        for (uint32_t y = first; y < first + blur_rows_per_phase; ++y) write_row(y);
      });
    }
    blur_edge_bytes(id, source, blurred_bytes, rows, row_bytes, tiling);
  };
  return kernel("blur", {"source", "blurred", "blurred_bytes", "rows", "row_bytes"}, body);
}

}  // namespace gpuworth::portable
