// One thread adds one pair of numbers. Limited by how few bytes each load asks for.

#include "backends/cuda/grid.cuh"

namespace gpuworth::cuda {

template <class T>
__global__ void add_naive_kernel(const T* a, const T* b, T* sum, unsigned count) {
  const unsigned i = thread_index();
  if (i < count) sum[i] = a[i] + b[i];
}

void add_naive(Call& call) {
  const size_t count = call.shape.get_element_count();
  with_arrays(call, [&](auto* a, auto* b, auto* sum) {
    add_naive_kernel<<<blocks_for(count), block_size, 0, call.stream>>>(a, b, sum, count);
  });
}

}  // namespace gpuworth::cuda
