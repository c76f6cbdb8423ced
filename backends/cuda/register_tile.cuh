#pragma once

// One thread keeps a square of C in registers, so each number that it loads from shared memory feeds
// a whole row of multiplications. The next tiles travel from global memory while these are in use, into a
// second buffer, which leaves one barrier a step. Limited by the multipliers.
//
// Numbers move in quads of four. A is stored transposed, so that a quad is four of its rows. A thread's
// quads lie half a tile apart, so that neighbouring threads read neighbouring quads.

#include "backends/cuda/product.cuh"

namespace gpuworth::cuda {

/// A block's tile of C, the steps of K that it stages at a time, and one thread's share of the tile.
template <unsigned Rows, unsigned Columns, unsigned Depth, unsigned ThreadRows, unsigned ThreadColumns>
struct Tiling {
  static constexpr unsigned rows = Rows;
  static constexpr unsigned columns = Columns;
  static constexpr unsigned depth = Depth;
  static constexpr unsigned thread_rows = ThreadRows;
  static constexpr unsigned thread_columns = ThreadColumns;
  static constexpr unsigned threads_down = Rows / ThreadRows;
  static constexpr unsigned threads_across = Columns / ThreadColumns;
  static constexpr unsigned threads = threads_down * threads_across;
  static constexpr unsigned a_quads = Rows * Depth / 4;
  static constexpr unsigned b_quads = Depth * Columns / 4;
  /// Two blocks of 256 threads fit a multiprocessor if each thread keeps to 128 registers.
  static constexpr unsigned blocks_at_once = 512 / threads;
};

using LargeTiling = Tiling<128, 128, 16, 8, 8>;

/// Also brings the rest of the 128-byte line into the L2 cache. A stage reads only 64 bytes of each row of A, and
/// memory is inefficient at that granularity.
template <class T>
__device__ T load_with_line_prefetch(const T* address) {
  uint32_t word = 0;
  asm("ld.global.L2::128B.b32 %0, [%1];" : "=r"(word) : "l"(address));
  return __builtin_bit_cast(T, word);
}

template <class Tile, class T>
class RegisterTile {
 public:
  struct Staging {
    Quad<T> a[2][Tile::depth][Tile::rows / 4 + 1];  // The spare quad spreads a column over the banks.
    Quad<T> b[2][Tile::depth][Tile::columns / 4];
  };

  __device__ RegisterTile(const Product<T>& product, unsigned tile, bool aligned)
      : product_(product),
        corner_(product.corner_of(tile, Tile::rows, Tile::columns)),
        pair_(product.pair(corner_.pair)),
        aligned_(aligned) {}

  /// Adds steps [begin, end) of K. `begin` is a multiple of four. Threads may leave it still reading `staging`.
  /// With `is_two_level`, the running sums restart every two stages, which lowers the rounding error and takes
  /// twice the registers.
  __device__ void accumulate(Staging& staging, unsigned begin, unsigned end, bool is_two_level = false) {
    Sums totals{};
    fetch(begin, end);
    stage(staging, 0);
    __syncthreads();
    unsigned side = 0;
    for (; begin + Tile::depth <= end; begin += Tile::depth, side ^= 1) {
      fetch(begin + Tile::depth, end);
#pragma unroll
      for (unsigned p = 0; p < Tile::depth; ++p) multiply(staging, side, p);
      stage(staging, side ^ 1);
      if (is_two_level && side == 1) transfer_sums(sums_, totals);
      __syncthreads();
    }
#pragma unroll 2
    for (unsigned p = 0; p < end - begin; ++p) multiply(staging, side, p);
    if (is_two_level) transfer_sums(totals, sums_);
  }

  /// `c` is laid out as the whole output is.
  __device__ void store(T* c) const {
    c += corner_.pair * product_.m * product_.n;
#pragma unroll
    for (unsigned i = 0; i < Tile::thread_rows; ++i) {
#pragma unroll
      for (unsigned j = 0; j < Tile::thread_columns / 4; ++j) {
        const unsigned row = corner_.top + (i / 4 * Tile::threads_down + y()) * 4 + i % 4;
        const unsigned column = first_column(j * Tile::threads_across + x());
        store_quad(c + (row * product_.n + column), row < product_.m ? product_.n - column : 0, aligned_,
                   Tile::threads_across, sums_[i][j]);
      }
    }
  }

 private:
  using Sums = Quad<T>[Tile::thread_rows][Tile::thread_columns / 4];

  static constexpr unsigned a_loads = blocks_for(Tile::a_quads, Tile::threads);
  static constexpr unsigned b_loads = blocks_for(Tile::b_quads, Tile::threads);

  __device__ static unsigned x() { return threadIdx.x % Tile::threads_across; }
  __device__ static unsigned y() { return threadIdx.x / Tile::threads_across; }

  /// Where quads cannot move whole, neighbouring threads' columns interleave, so that accesses still merge.
  __device__ unsigned first_column(unsigned quad) const {
    return corner_.left +
           (aligned_ ? quad * 4 : quad / Tile::threads_across * Tile::threads_across * 4 + quad % Tile::threads_across);
  }

  /// Calls `visit(turn, quad)` for this thread's share of `count` quads.
  template <unsigned count, class Visit>
  __device__ static void for_own_quads(Visit visit) {
#pragma unroll
    for (unsigned turn = 0; turn < blocks_for(count, Tile::threads); ++turn) {
      const unsigned quad = threadIdx.x + turn * Tile::threads;
      if (count % Tile::threads == 0 || quad < count) visit(turn, quad);
    }
  }

  __device__ Quad<T> along_a_row(unsigned quad, unsigned start, unsigned end) const {
    const unsigned row = corner_.top + quad / (Tile::depth / 4);
    const unsigned p = start + quad % (Tile::depth / 4) * 4;
    return load_quad(pair_.a + (row * product_.k + p), row < product_.m ? end - p : 0, true);
  }

  /// Where A's numbers must come singly, neighbouring threads take neighbouring steps, so that their loads merge.
  __device__ Quad<T> down_a_column(unsigned quad, unsigned start, unsigned end) const {
    const unsigned top = corner_.top + quad / Tile::depth * 4;
    const unsigned p = start + quad % Tile::depth;
    const int rows = p < end ? product_.m - top : 0;
    const T* from = pair_.a + (top * product_.k + p);
    Quad<T> numbers{};
#pragma unroll
    for (int i = 0; i < 4; ++i, from += product_.k) {
      if (i < rows) numbers.at[i] = load_with_line_prefetch(from);
    }
    return numbers;
  }

  __device__ void fetch(unsigned start, unsigned end) {
    for_own_quads<Tile::a_quads>([&](unsigned turn, unsigned quad) {
      a_next_[turn] = aligned_ ? along_a_row(quad, start, end) : down_a_column(quad, start, end);
    });
    for_own_quads<Tile::b_quads>([&](unsigned turn, unsigned quad) {
      const unsigned p = start + quad / (Tile::columns / 4);
      const unsigned column = first_column(quad % (Tile::columns / 4));
      b_next_[turn] = load_quad(pair_.b + (p * product_.n + column), p < end ? product_.n - column : 0, aligned_,
                                Tile::threads_across);
    });
  }

  __device__ void stage(Staging& staging, unsigned side) const {
    for_own_quads<Tile::a_quads>([&](unsigned turn, unsigned quad) {
      if (!aligned_) {
        staging.a[side][quad % Tile::depth][quad / Tile::depth] = a_next_[turn];
        return;
      }
      const unsigned row = quad / (Tile::depth / 4);
      const unsigned p = quad % (Tile::depth / 4) * 4;
#pragma unroll
      for (unsigned i = 0; i < 4; ++i) staging.a[side][p + i][row / 4].at[row % 4] = a_next_[turn].at[i];
    });
    for_own_quads<Tile::b_quads>([&](unsigned turn, unsigned quad) {
      staging.b[side][quad / (Tile::columns / 4)][quad % (Tile::columns / 4)] = b_next_[turn];
    });
  }

  /// Adds `source` to `destination`, and zeroes it.
  __device__ static void transfer_sums(Sums& source, Sums& destination) {
#pragma unroll
    for (unsigned i = 0; i < Tile::thread_rows; ++i) {
#pragma unroll
      for (unsigned j = 0; j < Tile::thread_columns; ++j) {
        destination[i][j / 4].at[j % 4] += source[i][j / 4].at[j % 4];
        source[i][j / 4].at[j % 4] = 0;
      }
    }
  }

  __device__ void multiply(const Staging& staging, unsigned side, unsigned p) {
    Quad<T> a[Tile::thread_rows / 4];
    Quad<T> b[Tile::thread_columns / 4];
#pragma unroll
    for (unsigned i = 0; i < Tile::thread_rows / 4; ++i) a[i] = staging.a[side][p][i * Tile::threads_down + y()];
#pragma unroll
    for (unsigned j = 0; j < Tile::thread_columns / 4; ++j) b[j] = staging.b[side][p][j * Tile::threads_across + x()];
#pragma unroll
    for (unsigned i = 0; i < Tile::thread_rows; ++i) {
#pragma unroll
      for (unsigned j = 0; j < Tile::thread_columns; ++j)
        sums_[i][j / 4].at[j % 4] += a[i / 4].at[i % 4] * b[j / 4].at[j % 4];
    }
  }

  const Product<T>& product_;
  typename Product<T>::Corner corner_;
  typename Product<T>::Pair pair_;
  bool aligned_;
  Quad<T> a_next_[a_loads];
  Quad<T> b_next_[b_loads];
  Sums sums_{};
};

/// Block (x, y) adds `depth` steps of K, from y * depth, for tile x. Its sums go to copy y of the output.
template <class Tile, bool aligned, class T>
__global__ void __launch_bounds__(Tile::threads, Tile::blocks_at_once)
    register_tiled_kernel(Product<T> product, unsigned depth) {
  __shared__ typename RegisterTile<Tile, T>::Staging staging;
  RegisterTile<Tile, T> tile(product, blockIdx.x, aligned);
  tile.accumulate(staging, blockIdx.y * depth, min(product.k, (blockIdx.y + 1) * depth));
  tile.store(product.first.c + size_t{blockIdx.y} * product.batch * product.m * product.n);
}

template <class Tile, class T>
void launch_register_tiled(const Call& call, const Product<T>& product, unsigned depth) {
  const auto kernel =
      has_aligned_rows(call.shape) ? register_tiled_kernel<Tile, true, T> : register_tiled_kernel<Tile, false, T>;
  kernel<<<dim3(product.tile_count(Tile::rows, Tile::columns), blocks_for(product.k, depth)), Tile::threads, 0,
           call.stream>>>(product, depth);
}

}  // namespace gpuworth::cuda
