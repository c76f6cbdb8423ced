// For a very short K or very few rows, where there is nothing to stage. One thread computes a few rows of a
// few columns of C. Its columns lie far apart, so that neighbours read and write side by side whatever the
// width. Limited by memory bandwidth.

#include "backends/cuda/matmul_kernels.h"
#include "backends/cuda/product.cuh"

namespace gpuworth::cuda {

template <unsigned rows, unsigned columns, class T>
__global__ void matmul_short_kernel(Product<T> product) {
  const auto [m, n, k] = product.sizes();
  const unsigned down = blocks_for(m, rows);
  const unsigned across = blocks_for(n, columns);
  const unsigned pair = thread_index() / (down * across);
  const unsigned top = thread_index() / across % down * rows;
  const unsigned left = thread_index() % across;
  if (pair >= product.batch) return;

  const auto [a, b, c] = product.pair(pair);
  T sums[rows][columns]{};
#pragma unroll(8 / columns)
  for (unsigned p = 0; p < k; ++p) {
    T factors[columns];
#pragma unroll
    for (unsigned j = 0; j < columns; ++j) factors[j] = __ldg(b + (p * n + min(left + j * across, n - 1)));
#pragma unroll
    for (unsigned i = 0; i < rows; ++i) {
      const T number = __ldg(a + (min(top + i, m - 1) * k + p));
#pragma unroll
      for (unsigned j = 0; j < columns; ++j) sums[i][j] += number * factors[j];
    }
  }
#pragma unroll
  for (unsigned i = 0; i < rows * columns; ++i) {
    const unsigned row = top + i / columns;
    const unsigned column = left + i % columns * across;
    if (row < m && column < n) c[row * n + column] = sums[i / columns][i % columns];
  }
}

template <unsigned rows, unsigned columns>
void launch_short(const Call& call) {
  const size_t threads = call.shape.batch * blocks_for(call.shape.m, rows) * blocks_for(call.shape.n, columns);
  with_product(call, [&](auto product) {
    matmul_short_kernel<rows, columns><<<blocks_for(threads), block_size, 0, call.stream>>>(product);
  });
}

void matmul_short(Call& call) {
  call.kernel_variant = "one thread a short column";
  const Shape& shape = call.shape;
  if (shape.m <= 2) return launch_short<2, 1>(call);
  if (shape.m <= 4) return launch_short<4, 1>(call);
  shape.k > 2 && shape.n >= 64 ? launch_short<8, 4>(call) : launch_short<8, 1>(call);
}

}  // namespace gpuworth::cuda
