// One thread adds one pair of numbers, as in `naive`, but the kernel is written once, in C++. Called with
// values that record what is done to them, it gives CUDA, OpenCL C or GLSL; with plain numbers, it runs.

#pragma once

#include "gpuworth/kernel.h"

namespace gpuworth::portable {

inline auto add_kernel() {
  return kernel("add", {"a", "b", "sum"}, [](auto id, auto a, auto b, auto sum) {
    // The range is the length of the arrays.
    sum[id.x] = a[id.x] + b[id.x];
  });
}

}  // namespace gpuworth::portable
