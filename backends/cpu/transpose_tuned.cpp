// Every core transposes blocks with vector shuffles, so that memory is read and written in whole cache lines. The best
// order of the blocks depends on how the rows map to cache sets, so a short trial picks it. Limited by memory
// bandwidth.

#include <fmt/core.h>
#include <hwy/cache_control.h>

#include <algorithm>
#include <array>

#include "backends/cpu/call.h"
#include "backends/cpu/streaming.h"
#include "core/base/parallel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backends/cpu/transpose_tuned.cpp"
#include <hwy/foreach_target.h>  // Compiles this file again for each instruction set.
// Keep this order.
#include <hwy/highway.h>

#include "backends/cpu/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace gpuworth::cpu::HWY_NAMESPACE {

constexpr size_t tile_rows = 256;
constexpr size_t tile_columns = 128;
constexpr size_t line_length = 16;  ///< Elements in a cache line.
using Strip = hn::CappedTag<uint32_t, 8>;
constexpr size_t strip_rows = hn::MaxLanes(Strip());

/// Four elements of a row, followed in a wide vector by those four rows further down.
template <class Tag>
HWY_INLINE hn::Vec<Tag> load_quads(Tag lanes, const uint32_t* from, size_t stride) {
  if constexpr (hn::MaxLanes(Tag()) == 4) {
    return hn::LoadU(lanes, from);
  } else {
    return hn::Combine(lanes, hn::LoadU(hn::Half<Tag>(), from + 4 * stride), hn::LoadU(hn::Half<Tag>(), from));
  }
}

/// Transposes 4 columns of `vector_count` vectors' length. Interleaving works within each 4 lanes of a vector.
template <class Tag = Strip, size_t vector_count = 1>
HWY_INLINE void transpose_strip(const uint32_t* from, size_t from_stride, uint32_t* to, size_t to_stride) {
  const Tag lanes;
  hn::Vec<Tag> columns[4][vector_count];  // Not std::array, in which GCC cannot construct a NEON vector.
  for (size_t i = 0; i < vector_count; ++i, from += hn::Lanes(lanes) * from_stride) {
    const auto a = load_quads(lanes, from, from_stride);
    const auto b = load_quads(lanes, from + from_stride, from_stride);
    const auto c = load_quads(lanes, from + 2 * from_stride, from_stride);
    const auto d = load_quads(lanes, from + 3 * from_stride, from_stride);
    const auto ac_low = hn::InterleaveLower(lanes, a, c);
    const auto bd_low = hn::InterleaveLower(lanes, b, d);
    const auto ac_high = hn::InterleaveUpper(lanes, a, c);
    const auto bd_high = hn::InterleaveUpper(lanes, b, d);
    columns[0][i] = hn::InterleaveLower(lanes, ac_low, bd_low);
    columns[1][i] = hn::InterleaveUpper(lanes, ac_low, bd_low);
    columns[2][i] = hn::InterleaveLower(lanes, ac_high, bd_high);
    columns[3][i] = hn::InterleaveUpper(lanes, ac_high, bd_high);
  }
  // Each cache line is completed before the next is begun, since they may all be in one cache set.
  for (size_t column = 0; column < 4; ++column) {
    for (size_t i = 0; i < vector_count; ++i)
      hn::StoreU(columns[column][i], lanes, to + column * to_stride + i * hn::Lanes(lanes));
  }
}

/// `columns` is at least 4. The last strip overlaps the one before it.
template <size_t rows>
HWY_INLINE void transpose_band(const uint32_t* from, size_t from_stride, uint32_t* to, size_t to_stride,
                               size_t columns) {
  using Tag = hn::CappedTag<uint32_t, std::min(rows, strip_rows)>;
  constexpr size_t vector_count = rows / hn::MaxLanes(Tag());
  for (size_t column = 0; column + 4 < columns; column += 4)
    transpose_strip<Tag, vector_count>(from + column, from_stride, to + column * to_stride, to_stride);
  transpose_strip<Tag, vector_count>(from + columns - 4, from_stride, to + (columns - 4) * to_stride, to_stride);
}

/// The panel has at least 4 rows and 4 columns. The last band overlaps the one before it.
HWY_INLINE void transpose_panel(const uint32_t* from, size_t from_stride, uint32_t* to, size_t to_stride, size_t rows,
                                size_t columns, size_t band_rows) {
  size_t row = 0;
  for (; band_rows == 16 && row + 16 <= rows; row += 16)
    transpose_band<16>(from + row * from_stride, from_stride, to + row, to_stride, columns);
  for (; row + 8 <= rows; row += 8)
    transpose_band<8>(from + row * from_stride, from_stride, to + row, to_stride, columns);
  for (; row < rows; row += 4) {
    row = std::min(row, rows - 4);
    transpose_band<4>(from + row * from_stride, from_stride, to + row, to_stride, columns);
  }
}

/// For an input whose short side is `width`. The compiler vectorizes these constant strides.
template <size_t width>
void transpose_thin(const uint32_t* HWY_RESTRICT from, uint32_t* HWY_RESTRICT to, size_t m, size_t n, size_t length) {
  if (m < n) {
    for (size_t i = 0; i < length; ++i) {
      for (size_t row = 0; row < width; ++row) to[i * width + row] = from[row * n + i];
    }
  } else {
    for (size_t i = 0; i < length; ++i) {
      for (size_t column = 0; column < width; ++column) to[column * m + i] = from[i * width + column];
    }
  }
}

/// Transposes the input's rows [begin, end), or else those columns in narrow panels. `band_rows` is 8 or 16.
void transpose_range(const Call& call, bool is_row_range, size_t band_rows, size_t begin, size_t end) {
  const size_t m = call.shape.m;
  const size_t n = call.shape.n;
  const size_t length = end - begin;
  const uint32_t* from = call.get_input<uint32_t>(0) + begin * (is_row_range ? n : 1);
  uint32_t* to = call.get_output<uint32_t>() + begin * (is_row_range ? 1 : m);
  if (std::min(m, n) == 1) return transpose_thin<1>(from, to, m, n, length);
  if (std::min(m, n) == 2) return transpose_thin<2>(from, to, m, n, length);
  if (std::min(m, n) == 3) return transpose_thin<3>(from, to, m, n, length);
  const size_t columns = is_row_range ? n : length;
  const size_t panel_columns = is_row_range ? n : 4 * band_rows;
  for (size_t left = 0, width = 0; left < columns; left += width) {
    width = columns - left < panel_columns + 4 ? columns - left : panel_columns;
    transpose_panel(from + left, n, to + left * m, m, is_row_range ? length : m, width, band_rows);
  }
}

HWY_INLINE void transpose_block(const uint32_t* from, size_t from_stride, uint32_t* to, size_t to_stride, size_t rows,
                                size_t columns) {
  const size_t whole_rows = rows / strip_rows * strip_rows;
  const size_t whole_columns = columns / 4 * 4;
  for (size_t row = 0; row < whole_rows; row += strip_rows) {
    for (size_t column = 0; column < whole_columns; column += 4)
      transpose_strip(from + row * from_stride + column, from_stride, to + column * to_stride + row, to_stride);
  }
  for (size_t column = whole_rows < rows ? 0 : whole_columns; column < columns; ++column) {
    for (size_t row = column < whole_columns ? whole_rows : 0; row < rows; ++row)
      to[column * to_stride + row] = from[row * from_stride + column];
  }
}

/// Stores the whole cache lines of `to` with aligned vectors.
HWY_INLINE void copy_tile_row(const uint32_t* from, uint32_t* to, size_t count, size_t head, bool is_streaming) {
  const hn::CappedTag<uint32_t, line_length> lanes;
  const size_t tail = head + (count - head) / line_length * line_length;
  std::copy_n(from, head, to);
  for (size_t i = head; i < tail; i += hn::Lanes(lanes)) store(hn::LoadU(lanes, from + i), lanes, to + i, is_streaming);
  std::copy(from + tail, from + count, to + tail);
}

/// Rows that are a multiple of 256 bytes apart fall into few cache sets, which a buffer avoids.
/// Tiles are numbered along the input's rows. Each output row is divided among them at the boundaries of cache lines,
/// so a tile may read up to a line's length of rows past its own.
void transpose_tiles(const Call& call, size_t begin, size_t end) {
  const size_t m = call.shape.m;
  const size_t n = call.shape.n;
  const size_t overlap = m % line_length == 0 ? 0 : line_length;
  const bool is_streaming = should_bypass_cache(call.total_bytes);
  constexpr size_t pitch = tile_rows + line_length;
  alignas(64) std::array<uint32_t, tile_columns * pitch> tile;
  for (size_t index = begin; index < end; ++index) {
    const size_t top = index / divide_up(n, tile_columns) * tile_rows;
    const size_t left = index % divide_up(n, tile_columns) * tile_columns;
    const size_t rows = std::min(tile_rows + overlap, m - top);
    const size_t columns = std::min(tile_columns, n - left);
    const uint32_t* from = call.get_input<uint32_t>(0) + top * n + left;
    uint32_t* to = call.get_output<uint32_t>() + left * m + top;
    transpose_block(from, n, tile.data(), pitch, rows, columns);
    for (size_t column = 0; column < columns; ++column) {
      const size_t lead = std::min(rows, -((left + column) * m) % line_length);
      const size_t first = top == 0 ? 0 : lead;
      copy_tile_row(&tile[column * pitch + first], to + column * m + first, std::min(rows, lead + tile_rows) - first,
                    lead - first, is_streaming);
    }
  }
  if (is_streaming) hwy::FlushStream();
}

}  // namespace gpuworth::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gpuworth::cpu {

HWY_EXPORT(transpose_range);
HWY_EXPORT(transpose_tiles);

namespace {

/// Tasks take multiples of this many rows or columns. A shorter side is never the one that is divided.
constexpr size_t unit_length = 32;

size_t count_transpose_tasks(const Shape& shape) { return divide_up(shape.get_extent_bytes(), bytes_a_task(shape)); }

void transpose_through_buffer(const Call& call) {
  const size_t tile_count =
      divide_up(call.shape.m, HWY_NAMESPACE::tile_rows) * divide_up(call.shape.n, HWY_NAMESPACE::tile_columns);
  parallel_ranges(tile_count, divide_up(tile_count, count_transpose_tasks(call.shape)), [&](size_t begin, size_t end) {
    HWY_DYNAMIC_DISPATCH(transpose_tiles)
    (call, begin, end);
  });
}

void transpose_directly(const Call& call, bool prefers_rows, size_t band_rows) {
  const size_t m = call.shape.m;
  const size_t n = call.shape.n;
  const bool is_row_range = std::min(m, n) < unit_length ? m >= n : prefers_rows;
  const size_t length = is_row_range ? m : n;
  const size_t unit_count = std::max<size_t>(1, length / unit_length);  // The last unit takes the remainder too.
  parallel_ranges(unit_count, divide_up(unit_count, count_transpose_tasks(call.shape)), [&](size_t begin, size_t end) {
    HWY_DYNAMIC_DISPATCH(transpose_range)
    (call, is_row_range, band_rows, begin * unit_length, end == unit_count ? length : end * unit_length);
  });
}

}  // namespace

// Entry point: lists the kernels that are plausible for a shape. They are timed at its first use.
std::vector<NamedKernel> list_transpose_kernels(const Shape& shape) {
  const size_t short_side = std::min(shape.m, shape.n);
  const NamedKernel buffered{"tiles through a buffer", transpose_through_buffer};
  // Only this one has streaming stores, whose gain the smaller sample of a trial would not show.
  if (short_side >= 128 && should_bypass_cache(2 * shape.get_extent_bytes())) return {buffered};
  std::vector<NamedKernel> kernels;
  for (const bool prefers_rows : {true, false}) {
    if (short_side < unit_length && prefers_rows != (shape.m >= shape.n)) continue;
    for (const size_t band_rows : {16, 8}) {
      kernels.push_back({fmt::format("bands of {} rows{}", band_rows, prefers_rows ? "" : ", in panels"),
                         [=](const Call& call) { transpose_directly(call, prefers_rows, band_rows); }});
    }
  }
  if (shape.m >= 16) kernels.push_back(buffered);
  if (short_side < 4 || shape.get_extent_bytes() <= 16 * kibibyte) kernels.resize(1);
  return kernels;
}

}  // namespace gpuworth::cpu
#endif
