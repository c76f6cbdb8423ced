#pragma once

#include <cstdint>

#include "core/problem/shape.h"

namespace gpuworth {

/// For each of n x m points c, counts the iterations of z = z * z + c from z = 0 until |z| > 2. Each product and sum is
/// rounded to f32 by itself: (x, y) becomes (x * x - y * y + c.x, 2 * (x * y) + c.y) while x * x + y * y <= 4.
extern const OperationDescriptor mandelbrot_operation;

constexpr uint32_t mandelbrot_max_iterations = 512;

/// The only input. The point of a pixel is (left + column * step, top - row * step).
struct MandelbrotViewport {
  float left;
  float top;
  float step;
};

}  // namespace gpuworth
