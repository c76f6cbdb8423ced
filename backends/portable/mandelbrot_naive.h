// One thread iterates one point until it escapes. Limited by divergence: a warp is 32 pixels of a row, and runs for as
// long as its slowest point. Every iteration also pays for a test and a branch.

#pragma once

#include "core/operations/mandelbrot/mandelbrot.h"
#include "gpuworth/kernel.h"

namespace gpuworth::portable {

/// The range is the image's columns by its rows.
inline auto make_naive_mandelbrot_kernel() {
  return kernel("mandelbrot", {"viewport", "counts"}, [](auto id, auto viewport, auto counts) {
    const auto c_x = id.variable(viewport[0] + to_float(id.x) * viewport[2], "c_x");
    const auto c_y = id.variable(viewport[1] - to_float(id.y) * viewport[2], "c_y");
    auto x = id.variable(0.0F, "z_x");
    auto y = id.variable(0.0F, "z_y");
    auto count = id.variable(0U, "count");
    const auto is_inside = [&] { return x * x + y * y <= 4.0F; };
    loop_while(id.variable(mandelbrot_max_iterations), is_inside, [&](auto /*iteration*/) {
      const auto next_x = x * x - y * y + c_x;
      y = 2.0F * (x * y) + c_y;
      x = next_x;
      ++count;
    });
    counts[id.index] = count;
  });
}

}  // namespace gpuworth::portable
