// A register tile that reads A where it lies, and B too unless packing it repays. Packing an operand costs more than
// it saves when the other operand is thin. Limited by the multipliers, or by streaming the large operand.

#include "backends/cpu/matmul_direct.h"

#include <algorithm>

#include "core/base/units.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backends/cpu/matmul_direct.cpp"
#include <hwy/foreach_target.h>  // Compiles this file again for each instruction set.
// Keep this order.
#include <hwy/highway.h>

#include "backends/cpu/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace gpuworth::cpu::HWY_NAMESPACE::direct {

constexpr size_t lane_count = HWY_LANES(float);
constexpr size_t max_vector_count = HWY_ARCH_X86 && lane_count < 16 ? 2 : 4;  // With 16 registers, or with 32.
constexpr size_t max_row_count = direct_row_multiple;
/// Their part of A stays in L2 while each strip of B passes.
constexpr size_t rows_per_pass = 32 * max_row_count;

/// Some rows of A, times a strip of B that is a whole number of vectors wide.
template <class T>
struct Tile {
  const T* a;
  const T* b;
  T* c;
  size_t a_stride;
  size_t b_stride;
  size_t c_stride;
  size_t depth;
  size_t row_count;
  size_t column_count;
  bool accumulates;
};

template <size_t Rows, size_t Vectors, class T>
HWY_NOINLINE void multiply_tile(const Tile<T>& tile) {
  const hn::ScalableTag<T> lanes;
  hn::Vec<decltype(lanes)> sums[Rows][Vectors];
  const T* a_rows[Rows];  // Rows past the edge repeat the last; their sums are dropped.
#pragma GCC unroll 6
  for (size_t i = 0; i < Rows; ++i) {
    a_rows[i] = tile.a + std::min(i, tile.row_count - 1) * tile.a_stride;
#pragma GCC unroll 4
    for (size_t j = 0; j < Vectors; ++j) sums[i][j] = hn::Zero(lanes);
  }
  const T* b = tile.b;
#pragma GCC unroll 2
  for (size_t p = 0; p < tile.depth; ++p, b += tile.b_stride) {
    hn::Vec<decltype(lanes)> b_row[Vectors];
#pragma GCC unroll 4
    for (size_t j = 0; j < Vectors; ++j) b_row[j] = hn::LoadU(lanes, b + j * lane_count);
#pragma GCC unroll 6
    for (size_t i = 0; i < Rows; ++i) {
      const auto factor = hn::Set(lanes, a_rows[i][p]);
#pragma GCC unroll 4
      for (size_t j = 0; j < Vectors; ++j) sums[i][j] = multiply_add(factor, b_row[j], sums[i][j]);
    }
  }
  const Tile<T> output = tile;  // A copy, which the stores cannot alias.
#pragma GCC unroll 6
  for (size_t i = 0; i < Rows; ++i) {
    if (i >= output.row_count) break;
#pragma GCC unroll 4
    for (size_t j = 0; j < Vectors; ++j) {
      T* c = output.c + i * output.c_stride + j * lane_count;
      if (j + 1 < Vectors || output.column_count == Vectors * lane_count) {
        hn::StoreU(output.accumulates ? hn::Add(sums[i][j], hn::LoadU(lanes, c)) : sums[i][j], lanes, c);
        continue;
      }
      HWY_ALIGN T edge[lane_count];
      hn::Store(sums[i][j], lanes, edge);
      const size_t edge_width = output.column_count - j * lane_count;
#pragma GCC unroll 16
      for (size_t column = 0; column < lane_count - 1; ++column) {
        if (column < edge_width) c[column] = output.accumulates ? c[column] + edge[column] : edge[column];
      }
    }
  }
}

/// `strip.row_count` may be any number.
template <size_t Vectors, class T>
void multiply_strip(Tile<T> strip) {
  if constexpr (Vectors > 1) {
    if (strip.column_count <= (Vectors - 1) * lane_count) return multiply_strip<Vectors - 1>(strip);
  }
  for (size_t rows_left = strip.row_count; rows_left > 0; rows_left -= strip.row_count) {
    // Seven and eight rows are two tiles of four.
    strip.row_count = rows_left == 7 || rows_left == 8 ? 4 : std::min(rows_left, max_row_count);
    if (strip.row_count > 4) {
      multiply_tile<max_row_count, Vectors>(strip);
    } else if (strip.row_count > 2) {
      multiply_tile<4, Vectors>(strip);
    } else {
      multiply_tile<2, Vectors>(strip);
    }
    strip.a += strip.row_count * strip.a_stride;
    strip.c += strip.row_count * strip.c_stride;
  }
}

/// `b_end` is the end of the array, which a vector must not read past. Lanes past the strip's edge are never stored.
template <class T>
void pack_strip(Tile<T>& strip, const T* b_end, T* packed) {
  const hn::ScalableTag<T> lanes;
  const size_t width = round_up(strip.column_count, lane_count);
  for (size_t p = 0; p < strip.depth; ++p) {
    const T* from = strip.b + p * strip.b_stride;
    T* to = packed + p * width;
    if (2 * width <= static_cast<size_t>(b_end - from)) {
      // The next strip, into L2.
      for (size_t j = 0; j < width; j += 16) __builtin_prefetch(from + width + j + 15, 0, 2);
      for (size_t j = 0; j < width; j += lane_count) hn::Store(hn::LoadU(lanes, from + j), lanes, to + j);
    } else {
      std::fill(std::copy_n(from, strip.column_count, to), to + width, T{});
    }
  }
  strip.b = packed;
  strip.b_stride = width;
}

template <class T>
void multiply_block(const Matrices<T>& pair, const T* b_end, Block block, DirectOptions options) {
  constexpr size_t strip_width = max_vector_count * lane_count;
  HWY_ALIGN T packed[max_direct_depth * strip_width];
  const size_t depth = pair.k <= options.depth ? pair.k : divide_up(pair.k, divide_up(pair.k, options.depth));
  for (size_t top = block.top; top < block.bottom; top += rows_per_pass) {
    for (size_t start = 0; start < pair.k; start += depth) {
      for (size_t left = block.left; left < block.right; left += strip_width) {
        Tile<T> strip{.a = pair.a + top * pair.k + start,
                      .b = pair.b + start * pair.n + left,
                      .c = pair.c + top * pair.n + left,
                      .a_stride = pair.k,
                      .b_stride = pair.n,
                      .c_stride = pair.n,
                      .depth = std::min(depth, pair.k - start),
                      .row_count = std::min(rows_per_pass, block.bottom - top),
                      .column_count = std::min(strip_width, block.right - left),
                      .accumulates = start > 0};
        const size_t read_extent = (strip.depth - 1) * pair.n + round_up(strip.column_count, lane_count);
        if (options.packs_b || read_extent > static_cast<size_t>(b_end - strip.b)) pack_strip(strip, b_end, packed);
        multiply_strip<max_vector_count>(strip);
      }
    }
  }
}

}  // namespace gpuworth::cpu::HWY_NAMESPACE::direct

namespace gpuworth::cpu::HWY_NAMESPACE {

void multiply_typed_block(const Call& call, size_t batch_index, Block block, DirectOptions options) {
  with_number_type(call.shape.type, [&]<class T>(T) {
    const T* b_end = call.get_input<T>(1) + get_b_extent(call.shape).elements();
    direct::multiply_block(pair_of<T>(call, batch_index), b_end, block, options);
  });
}

}  // namespace gpuworth::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gpuworth::cpu {

HWY_EXPORT(multiply_typed_block);

void multiply_block_directly(const Call& call, size_t batch_index, Block block, DirectOptions options) {
  HWY_DYNAMIC_DISPATCH(multiply_typed_block)(call, batch_index, block, options);
}

}  // namespace gpuworth::cpu
#endif
