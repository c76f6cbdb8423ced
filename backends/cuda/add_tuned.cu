// One thread adds four pairs with 16-byte accesses. Limited by memory bandwidth.

#include "backends/cuda/grid.cuh"

namespace gpuworth::cuda {

template <class T>
__global__ void add_tuned_kernel(const T* __restrict__ a, const T* __restrict__ b, T* __restrict__ sum,
                                 unsigned count) {
  const unsigned first = thread_index() * 4;
  if (first + 4 <= count) {
    Quad<T> left = *reinterpret_cast<const Quad<T>*>(a + first);
    const Quad<T> right = *reinterpret_cast<const Quad<T>*>(b + first);
    for (unsigned i = 0; i < 4; ++i) left.at[i] += right.at[i];
    *reinterpret_cast<Quad<T>*>(sum + first) = left;
  } else {
    for (unsigned i = first; i < count; ++i) sum[i] = a[i] + b[i];
  }
}

void add_tuned(Call& call) {
  const size_t count = call.shape.get_element_count();
  with_arrays(call, [&](auto* a, auto* b, auto* sum) {
    add_tuned_kernel<<<blocks_for(count, 4 * block_size), block_size, 0, call.stream>>>(a, b, sum, count);
  });
}

}  // namespace gpuworth::cuda
