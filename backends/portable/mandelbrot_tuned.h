// A warp is a tile of 8x4 pixels, whose counts are more alike than a row's. A thread runs 16 iterations ahead without a
// test; if the point has escaped by then, it repeats them one at a time. Limited by arithmetic, and by what divergence
// remains along the set's boundary.

#pragma once

#include "core/operations/mandelbrot/mandelbrot.h"
#include "gpuworth/kernel.h"

namespace gpuworth::portable {

/// A group is 8 threads wide.
inline auto make_tuned_mandelbrot_kernel() {
  const auto body = [](auto id, auto viewport, auto counts, auto rows, auto columns) {
    constexpr uint32_t block_length = 16;
    static_assert(mandelbrot_max_iterations % block_length == 0);
    const auto c_x = id.variable(viewport[0] + to_float(id.x) * viewport[2], "c_x");
    const auto c_y = id.variable(viewport[1] - to_float(id.y) * viewport[2], "c_y");
    const auto iterate = [&](auto& z) {
      const auto next_x = z[0] * z[0] - z[1] * z[1] + c_x;
      z[1] = fma(z[0] * z[1], 2.0F, c_y);  // Doubling is exact, fused or not.
      z[0] = next_x;
    };
    // Comparing the bits also rejects infinity and NaN.
    const auto is_within = [](const auto& z, float limit) {
      return to_bits(z[0] * z[0] + z[1] * z[1]) <= std::bit_cast<uint32_t>(limit);
    };

    auto z = make_variables<2>(id, 0.0F, "point");
    auto ahead = make_variables<2>(id, 0.0F, "ahead");
    auto count = id.variable(0U, "count");
    const auto run_single_iterations = [&](uint32_t max_count) {
      const auto continues = [&] { return count < mandelbrot_max_iterations && is_within(z, 4.0F); };
      loop_while(id.variable(max_count), continues, [&](auto /*iteration*/) {
        iterate(z);
        ++count;
      });
    };
    run_single_iterations(block_length);  // Most points outside the set need no more.
    ahead = z;
    const auto has_stayed_inside = [&] {
      for (uint32_t i = 0; i < block_length; ++i) iterate(ahead);
      return is_within(ahead, 4.0F);
    };
    // An orbit that has passed |z| = 2 never returns, unless |c| is within rounding of 2.
    when(count == block_length && is_within(std::array{c_x, c_y}, 3.99F), [&] {
      loop_while(id.variable(mandelbrot_max_iterations / block_length - 1), has_stayed_inside, [&](auto /*block*/) {
        z = ahead;
        count += block_length;
      });
    });
    run_single_iterations(mandelbrot_max_iterations);
    when(id.x < columns && id.y < rows, [&] { counts[id.y * columns + id.x] = count; });
  };
  return kernel("mandelbrot", {"viewport", "counts", "rows", "columns"}, body);
}

}  // namespace gpuworth::portable
