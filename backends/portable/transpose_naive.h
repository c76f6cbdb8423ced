// One thread copies one element. Neighbouring threads read neighbouring elements, but write a whole output row apart.
// Limited by those strided writes: each uses 4 bytes of a 32-byte sector.

#pragma once

#include "gpuworth/kernel.h"

namespace gpuworth::portable {

/// The range is the input's columns by its rows.
inline auto make_naive_transpose_kernel() {
  return kernel("transpose", {"source", "transposed"},
                [](auto id, auto source, auto transposed) { transposed[id.x * id.height + id.y] = source[id.index]; });
}

}  // namespace gpuworth::portable
