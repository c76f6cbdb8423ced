// A tile of C stays in vector registers for a whole slab of K, so nearly every instruction multiplies.
// A and B are first copied into the order in which that loop reads them:
//
//     slab of A                    block of B                 C
//     +-----------+                +----+----+----+           +----+----+----+
//     | panel     | tile_rows      |    |    |    |           |tile|    |    |
//     +-----------+            x   |    |    |    | depth  =  +----+----+----+
//     | panel     |                |    |    |    |           |    |    |    |
//     +-----------+                +----+----+----+           +----+----+----+
//     a panel stays in L1          the block stays in L2
//
// Limited by one core's multipliers.

#include "backends/cpu/matmul_simd.h"

#include <hwy/cache_control.h>

#include <algorithm>
#include <array>

#include "core/base/host_memory.h"
#include "core/base/parallel.h"
#include "core/base/units.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backends/cpu/matmul_simd.cpp"
#include <hwy/foreach_target.h>  // Compiles this file again for each instruction set.
// Keep this order.
#include <hwy/highway.h>

#include "backends/cpu/arithmetic-inl.h"

HWY_BEFORE_NAMESPACE();
namespace gpuworth::cpu::HWY_NAMESPACE {

constexpr size_t lane_count = HWY_LANES(float);
constexpr size_t tile_columns = 2 * lane_count;
constexpr size_t tile_rows = HWY_ARCH_X86 && lane_count < 16 ? 6 : 12;  // With 16 registers, or with 32.
constexpr size_t slab_depth = 512;
constexpr size_t prefetch_rows = 12;
constexpr size_t slab_rows = 4104;
constexpr size_t block_columns = lane_count < 16 ? 96 : 256;

/// Rows [top, bottom) of A, over `depth` steps of K from `start`, packed in `panels`.
template <class Arithmetic, class T = typename Arithmetic::Number>
struct Slab {
  size_t top;
  size_t bottom;
  size_t start;
  size_t depth;
  T* panels;

  [[nodiscard]] size_t packed_depth() const { return Arithmetic::instructions_for(depth); }
  [[nodiscard]] T* panel_at(size_t row) const { return panels + (row - top) * packed_depth(); }
};

template <class Arithmetic, class T>
void pack_a(const Matrices<T>& pair, const Slab<Arithmetic>& slab, size_t top, size_t bottom) {
  for (size_t row = top; row < bottom; row += tile_rows) {
    std::array<const T*, tile_rows> from{};  // Rows past the edge repeat the last; their sums are dropped.
    for (size_t i = 0; i < tile_rows; ++i) from[i] = pair.a + std::min(row + i, bottom - 1) * pair.k + slab.start;
    T* HWY_RESTRICT to = slab.panel_at(row);
    for (size_t p = 0; p < slab.depth; ++p) {
      for (size_t i = 0; i < tile_rows; ++i) *to++ = from[i][p];
    }
    if constexpr (Arithmetic::in_halves) Arithmetic::template cut<tile_rows, false>(slab.panel_at(row), slab.depth);
  }
}

template <class Arithmetic, class T>
void pack_b(const Matrices<T>& pair, const Slab<Arithmetic>& slab, size_t left, size_t right, T* block) {
  const hn::ScalableTag<T> lanes;
  for (size_t p = 0; p < slab.depth; ++p) {
    const T* from = pair.b + (slab.start + p) * pair.n;
    for (size_t column = left; column < right; column += tile_columns) {
      T* to = block + (column - left) * slab.packed_depth() + p * tile_columns;
      const bool whole = column + tile_columns <= right;
      for (size_t j = 0; j < tile_columns; j += lane_count) {
        // The hardware prefetcher does not follow runs this short, a whole row apart.
        if (j % 16 == 0 && p + prefetch_rows < slab.depth) hwy::Prefetch(from + prefetch_rows * pair.n + column + j);
        hn::Store(whole ? hn::LoadU(lanes, from + column + j) : hn::Zero(lanes), lanes, to + j);
      }
      if (!whole) std::copy(from + column, from + right, to);
    }
  }
  if constexpr (Arithmetic::in_halves) {
    for (size_t column = 0; column < right - left; column += tile_columns)
      Arithmetic::template cut<tile_columns, true>(block + column * slab.packed_depth(), slab.depth);
  }
}

template <class Arithmetic, class T, class Sums>
HWY_INLINE void add_steps(const T* HWY_RESTRICT a, const T* HWY_RESTRICT b, size_t steps, size_t next_panel,
                          Sums& HWY_RESTRICT left, Sums& HWY_RESTRICT right) {
  const hn::ScalableTag<T> lanes;
#pragma GCC unroll 2
  for (size_t p = 0; p < steps; ++p, a += tile_rows, b += tile_columns) {
    __builtin_prefetch(a + next_panel, 0, 2);  // Into L2.
    const auto b_left = hn::Load(lanes, b);
    const auto b_right = hn::Load(lanes, b + lane_count);
#pragma GCC unroll 12
    for (size_t i = 0; i < tile_rows; ++i) {
      const auto factor = hn::Set(lanes, a[i]);
      left[i] = Arithmetic::accumulate(factor, b_left, left[i]);
      right[i] = Arithmetic::accumulate(factor, b_right, right[i]);
    }
  }
}

template <class Arithmetic, class T>
HWY_NOINLINE void multiply_tile(const T* a, const T* b, size_t depth, T* c, size_t stride, bool onto_c) {
  const hn::ScalableTag<T> lanes;
  // Not std::array: its constructor lacks this target's attribute, so GCC cannot inline a NEON vector's into it.
  hn::Vec<decltype(lanes)> left[tile_rows];
  hn::Vec<decltype(lanes)> right[tile_rows];
#pragma GCC unroll 12
  for (size_t i = 0; i < tile_rows; ++i) {
    left[i] = right[i] = hn::Zero(lanes);
    hwy::Prefetch(c + i * stride);
    hwy::Prefetch(c + i * stride + tile_columns - 1);
  }
  const size_t next_panel = Arithmetic::instructions_for(depth) * tile_rows;
  add_steps<Arithmetic>(a, b, depth, next_panel, left, right);
  if constexpr (Arithmetic::in_halves) {
#pragma GCC unroll 12
    for (size_t i = 0; i < tile_rows; ++i) {
      left[i] = hn::ShiftLeft<16>(left[i]);
      right[i] = hn::ShiftLeft<16>(right[i]);
    }
    add_steps<Arithmetic>(a + depth * tile_rows, b + depth * tile_columns, Arithmetic::instructions_for(depth) - depth,
                          next_panel, left, right);
  }
#pragma GCC unroll 12
  for (size_t i = 0; i < tile_rows; ++i, c += stride) {
    hn::StoreU(onto_c ? hn::Add(left[i], hn::LoadU(lanes, c)) : left[i], lanes, c);
    hn::StoreU(onto_c ? hn::Add(right[i], hn::LoadU(lanes, c + lane_count)) : right[i], lanes, c + lane_count);
  }
}

/// The slab's share of rows [top, bottom) and columns [left, right) of C.
template <class Arithmetic, class T>
void multiply_block(const Matrices<T>& pair, const Slab<Arithmetic>& slab, size_t top, size_t bottom, size_t left,
                    size_t right) {
  thread_local const HostMemory block_memory(2 * mebibyte);  // One huge page spreads evenly over the L2's sets.
  T* block = data_as<T>(block_memory.bytes());
  pack_b(pair, slab, left, right, block);
  for (size_t row = top; row < bottom; row += tile_rows) {
    for (size_t column = left; column < right; column += tile_columns) {
      const T* b = block + (column - left) * slab.packed_depth();
      T* c = pair.c + row * pair.n + column;
      if (row + tile_rows <= bottom && column + tile_columns <= right) {
        multiply_tile<Arithmetic>(slab.panel_at(row), b, slab.depth, c, pair.n, slab.start > 0);
        continue;
      }
      std::array<T, tile_rows * tile_columns> edge;
      multiply_tile<Arithmetic>(slab.panel_at(row), b, slab.depth, edge.data(), tile_columns, false);
      for (size_t i = 0; i < std::min(tile_rows, bottom - row); ++i, c += pair.n) {
        for (size_t j = 0; j < std::min(tile_columns, right - column); ++j) {
          c[j] = edge[i * tile_columns + j] + (slab.start > 0 ? c[j] : 0);
        }
      }
    }
  }
}

template <class Arithmetic, class T>
void multiply_slab(const Matrices<T>& pair, const Slab<Arithmetic>& slab, size_t threads) {
  // With one thread each range below is a single piece, which runs where it is.
  const size_t rows = slab.bottom - slab.top;
  const size_t task_goal = threads == 1 ? 1 : 2 * threads;
  parallel_ranges(rows, round_up(divide_up(rows, task_goal), tile_rows),
                  [&](size_t begin, size_t end) { pack_a(pair, slab, slab.top + begin, slab.top + end); });

  const size_t blocks = round_up(divide_up(pair.n, block_columns), pair.n >= threads * block_columns / 2 ? threads : 1);
  const size_t width = round_up(divide_up(pair.n, blocks), tile_columns);
  const size_t height = round_up(divide_up(rows, divide_up(task_goal, blocks)), tile_rows);
  const size_t across = divide_up(pair.n, width);
  const size_t tasks = across * divide_up(rows, height);
  parallel_ranges(tasks, threads == 1 ? tasks : 1, [&](size_t begin, size_t end) {
    for (size_t task = begin; task < end; ++task) {
      const size_t top = slab.top + task / across * height;
      const size_t left = task % across * width;
      multiply_block(pair, slab, top, std::min(slab.bottom, top + height), left, std::min(pair.n, left + width));
    }
  });
}

template <class Arithmetic, class T>
void multiply_packed(const Matrices<T>& pair, size_t threads) {
  thread_local const HostMemory panel_memory(slab_rows * slab_depth * sizeof(T));
  const size_t most_depth = slab_depth / Arithmetic::instructions_for(2) * 2;
  const size_t depth = divide_up(pair.k, divide_up(pair.k, most_depth));
  for (size_t top = 0; top < pair.m; top += slab_rows) {
    for (size_t start = 0; start < pair.k; start += depth) {
      const Slab<Arithmetic> slab{top, std::min(pair.m, top + slab_rows), start, std::min(depth, pair.k - start),
                                  data_as<T>(panel_memory.bytes())};
      multiply_slab(pair, slab, threads);
    }
  }
}

void multiply_part(const Call& call, size_t pair, size_t top, size_t bottom, size_t threads) {
  with_arithmetic(call.shape.type, [&]<class Arithmetic>(Arithmetic) {
    multiply_packed<Arithmetic>(pair_of<typename Arithmetic::Number>(call, pair).rows(top, bottom), threads);
  });
}

}  // namespace gpuworth::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gpuworth::cpu {

HWY_EXPORT(multiply_part);

void multiply_rows(const Call& call, size_t pair, size_t begin, size_t end) {
  HWY_DYNAMIC_DISPATCH(multiply_part)(call, pair, begin, end, 1);
}

void multiply_pairs(const Call& call, size_t begin, size_t end) {
  for (size_t pair = begin; pair < end; ++pair) multiply_rows(call, pair, 0, call.shape.m);
}

void multiply_together(const Call& call, size_t pair) {
  HWY_DYNAMIC_DISPATCH(multiply_part)(call, pair, 0, call.shape.m, thread_count());
}

void matmul_simd(const Call& call) { multiply_pairs(call, 0, call.shape.batch); }

}  // namespace gpuworth::cpu
#endif
