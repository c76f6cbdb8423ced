// One thread still computes one element, but its group first copies a square tile of A and one of B
// into shared memory, where each number is then used 32 times. Limited by making two loads from shared
// memory for every multiplication.

#include "backends/cuda/product.cuh"

namespace gpuworth::cuda {

constexpr unsigned tile = 32;

template <class T>
__global__ void matmul_tiled_kernel(Product<T> product) {
  __shared__ T a_tile[tile][tile];
  __shared__ T b_tile[tile][tile];

  const auto [m, n, k] = product.sizes();
  const unsigned x = threadIdx.x;
  const unsigned y = threadIdx.y;
  const auto [pair, top, left] = product.corner_of(blockIdx.x, tile, tile);
  const unsigned row = top + y;
  const unsigned column = left + x;

  const auto [a, b, c] = product.pair(pair);
  T sum = 0;
  // Threads outside the matrix stay on: every thread of a block must reach each barrier.
  for (unsigned start = 0; start < k; start += tile) {
    a_tile[y][x] = row < m && start + x < k ? a[row * k + start + x] : 0;
    b_tile[y][x] = column < n && start + y < k ? b[(start + y) * n + column] : 0;
    __syncthreads();  // The tiles are whole.
    for (unsigned p = 0; p < tile; ++p) sum += a_tile[y][p] * b_tile[p][x];
    __syncthreads();  // Everyone has finished with them.
  }
  if (row < m && column < n) c[row * n + column] = sum;
}

void matmul_tiled(Call& call) {
  with_product(call, [&](auto product) {
    matmul_tiled_kernel<<<product.tile_count(tile, tile), dim3(tile, tile), 0, call.stream>>>(product);
  });
}

}  // namespace gpuworth::cuda
