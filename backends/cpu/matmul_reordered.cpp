// The two inner loops swap places, so the innermost walks along a row of B and uses all of each cache
// line. Limited by reading the whole of B again for every row of C.

#include <algorithm>

#include "backends/cpu/matrices.h"

namespace gpuworth::cpu {

void matmul_reordered(const Call& call) {
  for_each_pair(call, []<class T>(Matrices<T> pair) {
    const auto [a, b, c, m, n, k] = pair;
    std::fill_n(c, m * n, 0);
    for (size_t i = 0; i < m; ++i) {
      for (size_t p = 0; p < k; ++p) {
        const T factor = a[i * k + p];
        for (size_t j = 0; j < n; ++j) c[i * n + j] += factor * b[p * n + j];
      }
    }
  });
}

}  // namespace gpuworth::cpu
