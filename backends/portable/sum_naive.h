// One thread adds two elements, so each launch halves the array, until one element is left. Limited by the number of
// launches, and by memory: every partial sum is written and read again.

#pragma once

#include "gpuworth/kernel.h"

namespace gpuworth::portable {

/// The range is half of `count`, rounded up.
template <class T>
auto make_naive_sum_kernel() {
  return kernel("sum", {"terms", "sums", "count"}, [](auto id, auto terms, auto sums, auto count) {
    const auto partner = id.x + id.width;
    sums[id.x] = terms[id.x] + choose(partner < count, terms[min(partner, count - 1)], T{0});
  });
}

}  // namespace gpuworth::portable
