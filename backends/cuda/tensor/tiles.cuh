#pragma once

// Tensor cores multiply narrow types, so each 32-bit element is split into parts, which are laid out as the
// tensor cores read them. A "line" is a row of A or a column of B. A k-tile is 128 lines by 32 steps of K. Each
// of its lines consists of k-blocks of 32 bytes, which is the depth of one MMA instruction:
//
//     k-block        0         1         2         3         4         5
//     2 x FP16  |  16 high | 16 high | 16 low  | 16 low  |
//     3 x BF16  |  16 high | 16 high | 16 mid  | 16 mid  | 16 low  | 16 low  |
//     4 x u8    | 32 byte 0| 32 byte 1| 32 byte 2| 32 byte 3|

#include "backends/cuda/product.cuh"
#include "backends/cuda/tensor/sizes.h"

namespace gpuworth::cuda::tensor {

constexpr unsigned k_block_bytes = 32;
constexpr unsigned warpgroup_size = 128;

enum class Operand { a, b };
enum class MmaType { f16, bf16, u8 };

/// A k-tile in its shared-memory layout: planes of `LineCount` lines by `LineBytes`. The 16-byte chunks of a line are
/// swizzled, so that eight consecutive lines fall in different banks.
template <unsigned KBlockCount, unsigned LineBytes, unsigned LineCount = tile_side>
struct alignas(16) SmemTile {
  static constexpr unsigned line_bytes = LineBytes;

  std::byte bytes[LineCount * KBlockCount * k_block_bytes];

  /// `byte` counts through the line's k-blocks.
  __device__ static unsigned get_offset(unsigned line, unsigned byte) {
    const unsigned swizzle = line % 8 * line_bytes / 128 * 16;
    return (byte / line_bytes * LineCount + line) * line_bytes + (byte % line_bytes ^ swizzle);
  }
  template <class Word>
  __device__ void store(unsigned line, unsigned k_block, unsigned byte, Word word) {
    *reinterpret_cast<Word*>(bytes + get_offset(line, k_block * k_block_bytes + byte)) = word;
  }
};

/// One buffer of the shared-memory pipeline.
template <class Scheme>
struct Stage {
  static constexpr unsigned depth = Scheme::k_tiles_per_stage * k_tile_depth;

  typename Scheme::Tile a[Scheme::k_tiles_per_stage];
  typename Scheme::Tile b[Scheme::k_tiles_per_stage];

  __device__ typename Scheme::Tile& get_tile(Operand operand, unsigned index) {
    return operand == Operand::a ? a[index] : b[index];
  }
};

/// Eight elements of a line, split into four k-blocks of two words each.
struct SplitFragment {
  uint32_t words[8];
};

/// 128 lines of one operand, over all of K.
template <class T>
struct OperandTile {
  Operand operand;
  const T* matrix;
  unsigned first_line;
  unsigned index;  ///< Among all operand tiles: A's, then B's.
};

/// One thread's share of the k-tile that a warpgroup loads: eight steps of K on each of four lines. Any eight
/// would do as long as A and B agree; these let every load use whole sectors.
template <class T>
struct ThreadFragment {
  T at[4][8];

  /// Four adjacent threads hold the same four lines. This is the thread's index among them.
  __device__ static unsigned get_quarter() { return threadIdx.x % 4; }
  __device__ static unsigned get_line(unsigned i) { return threadIdx.x % warpgroup_size / 4 * 4 + i; }
  /// The step of K that `quarter` holds as element `i` of a line.
  __device__ static unsigned get_step(unsigned quarter, unsigned i) { return i / 4 * 16 + quarter * 4 + i % 4; }

  /// A warp's fragments make up a 32x32 block of A or B. This is a quad's row and first column in it.
  struct Coordinate {
    unsigned row, column;
  };
  __device__ static Coordinate get_coordinate(Operand operand, unsigned quad) {
    const unsigned first = get_line(0) % warp_size;
    return operand == Operand::a ? Coordinate{first + quad % 4, get_step(get_quarter(), quad / 4 * 4)}
                                 : Coordinate{get_step(get_quarter(), quad), first};
  }

  /// The rest of a matrix row. `length` is not positive outside the matrix.
  struct RowSpan {
    const T* data;
    int length;
  };
  __device__ static RowSpan get_row_span(const Product<T>& product, const OperandTile<T>& source, unsigned k_tile,
                                         Coordinate start) {
    const bool is_a = source.operand == Operand::a;
    const unsigned first = source.first_line + get_line(0) / warp_size * warp_size;
    const unsigned row = (is_a ? first : k_tile * k_tile_depth) + start.row;
    const unsigned column = (is_a ? k_tile * k_tile_depth : first) + start.column;
    const unsigned width = is_a ? product.k : product.n;
    return {source.matrix + (row * width + column),
            static_cast<int>(row < (is_a ? product.m : product.k) ? width - column : 0)};
  }

  /// A quad of A runs along a line, and one of B across the four lines.
  __device__ void set_quad(Operand operand, unsigned quad, const Quad<T>& values) {
#pragma unroll
    for (unsigned j = 0; j < 4; ++j)
      (operand == Operand::a ? at[quad % 4][quad / 4 * 4 + j] : at[j][quad]) = values.at[j];
  }

  __device__ void load(const Product<T>& product, OperandTile<T> source, unsigned k_tile) {
    // The branches are taken once, so that the eight loads issue back to back.
    const auto load_as = [&](Operand operand, bool is_aligned) {
      source.operand = operand;
#pragma unroll
      for (unsigned quad = 0; quad < 8; ++quad) {
        const RowSpan span = get_row_span(product, source, k_tile, get_coordinate(operand, quad));
        set_quad(operand, quad, load_quad(span.data, span.length, is_aligned));
      }
    };
    if (source.operand == Operand::a)
      return product.k % 4 == 0 ? load_as(Operand::a, true) : load_as(Operand::a, false);
    product.n % 4 == 0 ? load_as(Operand::b, true) : load_as(Operand::b, false);
  }
};

/// A warp's sums for 16 rows of C, in the register layout of mma.sync and wgmma: for each 8 columns, a thread
/// has two adjacent elements of one row, and the same two of the row eight below.
template <class T, unsigned column_count>
struct Accumulator {
  static constexpr int count = column_count / 2;
  T at[count];

  __device__ static unsigned get_row(unsigned i) { return threadIdx.x % warp_size / 4 + i % 4 / 2 * 8; }
  __device__ static unsigned get_column(unsigned i) { return i / 4 * 8 + threadIdx.x % 4 * 2 + i % 2; }

  /// Calls `combine` with each element and the matching one of `other`.
  template <class Combine>
  __device__ void combine_with(const Accumulator& other, Combine combine) {
#pragma unroll
    for (unsigned i = 0; i < count; ++i) combine(at[i], other.at[i]);
  }

  __device__ void store(const Product<T>& product, T* c, unsigned top, unsigned left) const {
    struct alignas(8) Vector2 {
      T first, second;
    };
    const unsigned y = top + get_row(0);
    const unsigned x = left + get_column(0);
    T* const rows[2]{c + (y * product.n + x), c + ((y + 8) * product.n + x)};
    const int lengths[2]{static_cast<int>(y < product.m ? product.n - x : 0),
                         static_cast<int>(y + 8 < product.m ? product.n - x : 0)};
    if (product.n % 2 == 0) {
#pragma unroll
      for (int i = 0; i < count; i += 2) {
        if (i / 4 * 8 < lengths[i % 4 / 2])
          *reinterpret_cast<Vector2*>(rows[i % 4 / 2] + i / 4 * 8) = {at[i], at[i + 1]};
      }
      return;
    }
    // Every other row is not 8-byte aligned. There a thread stores its second element with the next lane's first.
    const bool is_first = get_column(0) == 0;
#pragma unroll
    for (int i = 0; i < count; i += 2) {
      T* const row = rows[i % 4 / 2];
      const int end = min(lengths[i % 4 / 2], static_cast<int>(column_count - get_column(0)));
      const bool is_shifted = reinterpret_cast<size_t>(row) % sizeof(Vector2) != 0;
      const T next = __shfl_sync(all_lanes, is_first ? at[(i + 4) % count] : at[i], threadIdx.x + 1, 4);
      const Vector2 vector = is_shifted ? Vector2{at[i + 1], next} : Vector2{at[i], at[i + 1]};
      const int offset = i / 4 * 8 + (is_shifted ? 1 : 0);
      if (offset + 1 < end) *reinterpret_cast<Vector2*>(row + offset) = vector;
      if (offset + 1 == end) row[offset] = vector.first;
      if (i < 4 && is_shifted && is_first && end > 0) row[0] = at[i];
    }
  }
};

}  // namespace gpuworth::cuda::tensor
