// Each element of C is the dot product of a row of A and a column of B. Limited by cache misses: a
// step down a column of B lands on a new cache line every time.

#include "backends/cpu/matrices.h"

namespace gpuworth::cpu {

void matmul_loop(const Call& call) {
  for_each_pair(call, []<class T>(Matrices<T> pair) {
    const auto [a, b, c, m, n, k] = pair;
    for (size_t i = 0; i < m; ++i) {
      for (size_t j = 0; j < n; ++j) {
        T sum = 0;
        for (size_t p = 0; p < k; ++p) sum += a[i * k + p] * b[p * n + j];
        c[i * n + j] = sum;
      }
    }
  });
}

}  // namespace gpuworth::cpu
