#pragma once

// Shared memory through which a warp stores its accumulator, so that adjacent lanes write along a row of C. Straight
// from registers, a store covers 32 bytes of each row, which is two partial sectors unless the rows are aligned.
//
// `top` and `left` are in C. The accumulator's line i across the rows of C belongs to row `top + get_row(i)`.

#include <algorithm>

#include "backends/cuda/tensor/tiles.cuh"

namespace gpuworth::cuda::tensor {

/// An element of C, from which each store's address takes one instruction.
template <class T>
class OutputPointer {
 public:
  __device__ OutputPointer(T* c, unsigned width, unsigned row, unsigned column)
      : address_(reinterpret_cast<std::byte*>(c + (row * width + column))), width_(width) {
    asm("" : "+l"(address_));  // Otherwise the compiler computes it again for every store.
  }

  __device__ void store(unsigned row, unsigned column, T value) const {
    T* const element = reinterpret_cast<T*>(address_ + size_t{width_} * (row * sizeof(T))) + column;
    __builtin_assume(__isGlobal(element));
    *element = value;
  }

 private:
  std::byte* address_;
  unsigned width_;
};

template <class T, unsigned column_count>
class alignas(16) StoreBuffer {
 public:
  __device__ void store_sums(const Product<T>& product, const Accumulator<T, column_count>& sums, T* c, unsigned top,
                             unsigned left, auto get_row) {
    constexpr unsigned store_count = blocks_for(column_count, warp_size);
    const unsigned lane = threadIdx.x % warp_size;
    const OutputPointer<T> output(c, product.n, top, left + lane);
    const int rows_left = product.m - top;
    const int columns_left = min(column_count, product.n - left) - lane;
#pragma unroll
    for (unsigned half = 0; half < 2; ++half) {
      __syncwarp();
#pragma unroll
      for (unsigned i = 0; i < sums.count; ++i) {
        if (i % 4 / 2 == half) rows_[sums.get_row(0)][sums.get_column(i)] = sums.at[i];
      }
      __syncwarp();
#pragma unroll
      for (unsigned line = 0; line < 8; ++line) {
        const int row = get_row(8 * half + line);
#pragma unroll
        for (int column = 0; column < store_count * warp_size; column += warp_size) {
          const T sum = rows_[line][column + warp_size > column_count ? column + lane % 16 : column + lane];
          if (row < rows_left && column < columns_left) output.store(row, column, sum);
        }
      }
    }
  }

 private:
  static_assert(column_count % 16 == 0);

  T rows_[8][column_count + 8];  // The padding spreads the accumulator's layout over the banks.
};

/// For an accumulator whose rows are columns of C. Each odd line must be `get_row(1)` rows below the one before.
template <class T, unsigned column_count>
class TransposingStoreBuffer {
 public:
  __device__ void store_sums(const Product<T>& product, const Accumulator<T, column_count>& sums, T* c, unsigned top,
                             unsigned left, auto get_row) {
    const unsigned lane_line = threadIdx.x % warp_size / 16;
    const unsigned lane_column = threadIdx.x % 16;
    const unsigned first_row = top + lane_line * get_row(1);
    const OutputPointer<T> output(c, product.n, first_row, left + lane_column);
    const int rows_left = left + lane_column < product.n ? product.m - first_row : 0;
#pragma unroll
    for (unsigned first = 0; first < column_count; first += chunk_size) {
      const unsigned line_count = std::min(column_count - first, unsigned{chunk_size});
      __syncwarp();
#pragma unroll
      for (unsigned i = 0; i < line_count / 2; ++i) rows_[sums.get_column(i)][sums.get_row(i)] = sums.at[first / 2 + i];
      __syncwarp();
#pragma unroll
      for (unsigned line = 0; line < line_count; line += 2) {
        const T sum = rows_[line + lane_line][lane_column];
        if (const int row = get_row(first + line); row < rows_left) output.store(row, 0, sum);
      }
    }
  }

 private:
  static constexpr unsigned chunk_size = 32;

  T rows_[chunk_size][16 + 4];
};

}  // namespace gpuworth::cuda::tensor
