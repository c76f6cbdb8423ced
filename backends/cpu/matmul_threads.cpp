// Each core runs the SIMD kernel on its own band of rows, or its own share of a batch. Limited by
// every core packing all of B for itself.

#include "backends/cpu/matmul_simd.h"
#include "core/base/parallel.h"
#include "core/base/units.h"

namespace gpuworth::cpu {

void matmul_threads(const Call& call) {
  const Shape& shape = call.shape;
  if (shape.batch >= thread_count()) {
    return parallel_ranges(shape.batch, divide_up(shape.batch, thread_count()),
                           [&](size_t begin, size_t end) { multiply_pairs(call, begin, end); });
  }
  for (size_t pair = 0; pair < shape.batch; ++pair) {
    parallel_ranges(shape.m, divide_up(shape.m, thread_count()),
                    [&](size_t begin, size_t end) { multiply_rows(call, pair, begin, end); });
  }
}

}  // namespace gpuworth::cpu
