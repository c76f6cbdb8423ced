#pragma once

#include <cstdint>

#include "backends/cuda/grid.cuh"
#include "core/operations/matmul/matmul.h"

namespace gpuworth::cuda {

/// A batch of products as kernels see it: C is m x n, A is m x k, and B is k x n.
template <class T>
struct Product {
  struct Sizes {
    unsigned m, n, k;
  };
  struct Pair {
    const T* a;
    const T* b;
    T* c;
  };
  struct Corner {
    unsigned pair, top, left;
  };

  Pair first;
  unsigned m, n, k, batch, a_stride, b_stride;

  __device__ Sizes sizes() const { return {m, n, k}; }
  __device__ Pair pair(unsigned index) const {
    return {first.a + index * a_stride, first.b + index * b_stride, first.c + index * m * n};
  }

  __host__ __device__ unsigned tile_count(unsigned rows, unsigned columns) const {
    return batch * blocks_for(m, rows) * blocks_for(n, columns);
  }
  /// Where a tile of C starts, with tiles numbered row by row through the batch.
  __device__ Corner corner_of(unsigned tile, unsigned rows, unsigned columns) const {
    const unsigned across = blocks_for(n, columns);
    const unsigned down = blocks_for(m, rows);
    return {tile / (across * down), tile / across % down * rows, tile % across * columns};
  }

  /// Steps [begin, end) of element `index` of the output, summed by `lanes` threads side by side along K.
  template <unsigned lanes = warp_size>
  __device__ T warp_dot(unsigned index, unsigned begin, unsigned end) const {
    const auto [a, b, c] = pair(index / (m * n));
    const T* row = a + index / n % m * k;
    const T* column = b + index % n;
    T sum = 0;
    constexpr unsigned loads_in_flight = 8;
    for (unsigned start = begin + threadIdx.x % lanes; start < end; start += loads_in_flight * lanes) {
      T left[loads_in_flight];
      T right[loads_in_flight];
#pragma unroll
      for (unsigned i = 0, p = start; i < loads_in_flight; ++i, p += lanes) {
        left[i] = p < end ? __ldg(row + p) : 0;
        right[i] = p < end ? __ldg(column + p * n) : 0;
      }
#pragma unroll
      for (unsigned i = 0; i < loads_in_flight; ++i) sum += left[i] * right[i];
    }
    return warp_sum<lanes>(sum);
  }
};

template <class T>
Product<T> product_of(const Call& call) {
  const Shape& shape = call.shape;
  const auto narrow = [](size_t value) { return static_cast<unsigned>(value); };
  return {{reinterpret_cast<const T*>(call.inputs[0]), reinterpret_cast<const T*>(call.inputs[1]),
           reinterpret_cast<T*>(call.outputs[0])},
          narrow(shape.m),
          narrow(shape.n),
          narrow(shape.k),
          narrow(shape.batch),
          narrow(get_a_stride(shape)),
          narrow(get_b_stride(shape))};
}

/// Calls `launch` with the call's `Product<float>` or `Product<uint32_t>`.
template <class Launch>
void with_product(const Call& call, Launch launch) {
  if (call.shape.type == ElementType::f32) return launch(product_of<float>(call));
  launch(product_of<uint32_t>(call));
}

/// `room` is how many numbers of the row lie at or after `from`; the others read as zero. A quad that is
/// not aligned may have its numbers `step` apart.
template <class T>
__device__ Quad<T> load_quad(const T* from, int room, bool aligned, int step = 1) {
  Quad<T> quad{};
  if (aligned) {
    if (room > 0) quad = *reinterpret_cast<const Quad<T>*>(from);
  } else {
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      if (room > i * step) quad.at[i] = from[i * step];
    }
  }
  return quad;
}

template <class T>
__device__ void store_quad(T* to, int room, bool aligned, int step, const Quad<T>& quad) {
  if (aligned) {
    if (room > 0) *reinterpret_cast<Quad<T>*>(to) = quad;
  } else {
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      if (room > i * step) to[i * step] = quad.at[i];
    }
  }
}

}  // namespace gpuworth::cuda
