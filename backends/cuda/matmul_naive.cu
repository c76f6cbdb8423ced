// One thread computes one element of C. Neighbouring threads take neighbouring rows, so they read A
// and write C a whole row apart. Limited by those scattered accesses.

#include "backends/cuda/product.cuh"

namespace gpuworth::cuda {

template <class T>
__global__ void matmul_naive_kernel(Product<T> product) {
  const auto [m, n, k] = product.sizes();
  const unsigned index = thread_index();
  const unsigned pair = index / (m * n);
  const unsigned row = index % m;
  const unsigned column = index / m % n;
  if (pair >= product.batch) return;

  const auto [a, b, c] = product.pair(pair);
  T sum = 0;
  for (unsigned p = 0; p < k; ++p) sum += a[row * k + p] * b[p * n + column];
  c[row * n + column] = sum;
}

void matmul_naive(Call& call) {
  with_product(call, [&](auto product) {
    matmul_naive_kernel<<<blocks_for(call.shape.get_element_count()), block_size, 0, call.stream>>>(product);
  });
}

}  // namespace gpuworth::cuda
