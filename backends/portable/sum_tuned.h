// One thread adds eight vectors of four elements in its registers, and a group reduces its threads' sums to one. Each
// launch therefore shortens the array several thousand times. Limited by memory bandwidth.

#pragma once

#include "gpuworth/kernel.h"

namespace gpuworth::portable {

constexpr uint32_t sum_vectors_per_thread = 8;

/// `terms` is padded to whole vectors.
template <class T>
auto make_tuned_sum_kernel() {
  return kernel("sum", {"terms", "sums", "count"}, [](auto id, auto terms, auto sums, auto count) {
    const auto first = id.variable(id.group_x * (id.group_size * sum_vectors_per_thread) + id.local_x, "first");
    const auto last = id.variable((count - 1) / 4, "last");
    auto partial = make_variables<4>(id, T{0}, "partial");
    // Clamped indices need no branch, so all of a thread's loads are in flight together.
    for (uint32_t step = 0; step < sum_vectors_per_thread; ++step) {
      const auto vector = first + step * id.group_size;
      const auto values = load_vector<4>(terms, min(vector, last));
      for (uint32_t i = 0; i < 4; ++i) partial[i] += choose(vector * 4 + i < count, values[i], T{0});
    }
    const auto total = id.group_sum((partial[0] + partial[1]) + (partial[2] + partial[3]));
    when(id.local_x == 0, [&] { sums[id.group_x] = total; });
  });
}

}  // namespace gpuworth::portable
