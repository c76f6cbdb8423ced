#pragma once

#include "backends/cpu/call.h"
#include "core/operations/matmul/matmul.h"

namespace gpuworth::cpu {

/// One entry of a batch: C is m x n, A is m x k, and B is k x n.
template <class T>
struct Matrices {
  const T* a;
  const T* b;
  T* c;
  size_t m;
  size_t n;
  size_t k;

  [[nodiscard]] Matrices rows(size_t begin, size_t end) const {
    return {a + begin * k, b, c + begin * n, end - begin, n, k};
  }
};

template <class T>
Matrices<T> pair_of(const Call& call, size_t index) {
  const Shape& shape = call.shape;
  return {call.get_input<T>(0) + index * get_a_stride(shape),
          call.get_input<T>(1) + index * get_b_stride(shape),
          call.get_output<T>() + index * shape.m * shape.n,
          shape.m,
          shape.n,
          shape.k};
}

/// Calls `multiply` with the typed `Matrices` of batch entries [begin, end).
template <class Multiply>
void for_pairs(const Call& call, size_t begin, size_t end, Multiply multiply) {
  with_number_type(call.shape.type, [&]<class T>(T) {
    for (size_t index = begin; index < end; ++index) multiply(pair_of<T>(call, index));
  });
}

template <class Multiply>
void for_each_pair(const Call& call, Multiply multiply) {
  for_pairs(call, 0, call.shape.batch, multiply);
}

}  // namespace gpuworth::cpu
