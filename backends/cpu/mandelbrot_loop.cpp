// One core iterates one point at a time. Limited by latency: each iteration waits for the previous one.
// The build compiles this file without fused multiply-add, so that the counts are the same everywhere.

#include "backends/cpu/call.h"
#include "core/operations/mandelbrot/mandelbrot.h"

namespace gpuworth::cpu {

void mandelbrot_loop(const Call& call) {
  const auto [left, top, step] = *call.get_input<MandelbrotViewport>(0);
  auto* counts = call.get_output<uint32_t>();

  for (size_t row = 0; row < call.shape.m; ++row) {
    for (size_t column = 0; column < call.shape.n; ++column) {
      const float c_x = left + static_cast<float>(column) * step;
      const float c_y = top - static_cast<float>(row) * step;
      float x = 0;
      float y = 0;
      uint32_t count = 0;
      for (; count < mandelbrot_max_iterations && x * x + y * y <= 4; ++count) {
        const float next_x = x * x - y * y + c_x;
        y = 2 * (x * y) + c_y;
        x = next_x;
      }
      counts[row * call.shape.n + column] = count;
    }
  }
}

}  // namespace gpuworth::cpu
