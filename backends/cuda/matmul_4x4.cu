// For batches of 4x4 matrices: one thread computes one row of C, with 16-byte accesses. The four threads
// of a pair each load one row of B and pass them round, so that even mapped memory is read only once.
// Limited by memory bandwidth.

#include "backends/cuda/product.cuh"

namespace gpuworth::cuda {

template <class T>
__global__ void matmul_4x4_kernel(Product<T> product) {
  const unsigned pair = thread_index() / 4;
  const unsigned row = thread_index() % 4;

  // Threads past the end stay on, with the last pair: all of a warp must reach each shuffle.
  const auto [a, b, c] = product.pair(min(pair, product.batch - 1));
  const Quad<T> a_row = reinterpret_cast<const Quad<T>*>(a)[row];
  const Quad<T> b_row = reinterpret_cast<const Quad<T>*>(b)[row];
  Quad<T> sums{};
  for (unsigned p = 0; p < 4; ++p) {
    for (unsigned j = 0; j < 4; ++j) sums.at[j] += a_row.at[p] * __shfl_sync(all_lanes, b_row.at[j], p, 4);
  }
  if (pair < product.batch) reinterpret_cast<Quad<T>*>(c)[row] = sums;
}

void matmul_4x4(Call& call) {
  call.kernel_variant = "4x4 kernel";
  with_product(call, [&](auto product) {
    matmul_4x4_kernel<<<blocks_for(4 * call.shape.batch), block_size, 0, call.stream>>>(product);
  });
}

}  // namespace gpuworth::cuda
