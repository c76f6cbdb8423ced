// The same loops, but over one block of B at a time, which stays in the cache while every row of A
// visits it. Limited by loading and storing C for every multiplication.

#include <algorithm>

#include "backends/cpu/matrices.h"

namespace gpuworth::cpu {

constexpr size_t block_height = 64;
constexpr size_t block_width = 1024;

void matmul_blocked(const Call& call) {
  for_each_pair(call, []<class T>(Matrices<T> pair) {
    const auto [a, b, c, m, n, k] = pair;
    std::fill_n(c, m * n, 0);
    for (size_t left = 0; left < n; left += block_width) {
      const size_t right = std::min(n, left + block_width);
      for (size_t top = 0; top < k; top += block_height) {
        const size_t bottom = std::min(k, top + block_height);
        for (size_t i = 0; i < m; ++i) {
          for (size_t p = top; p < bottom; ++p) {
            const T factor = a[i * k + p];
            for (size_t j = left; j < right; ++j) c[i * n + j] += factor * b[p * n + j];
          }
        }
      }
    }
  });
}

}  // namespace gpuworth::cpu
