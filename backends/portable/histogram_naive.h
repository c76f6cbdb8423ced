// One thread takes one pixel, and increments a counter in global memory for each channel. Threads share counters, so
// the increments are atomic. Limited by contention: those on one counter run one after another.

#pragma once

#include "gpuworth/kernel.h"

namespace gpuworth::portable {

/// The first pass.
inline auto make_clear_kernel() {
  return kernel("clear", {"counts"}, [](auto id, auto counts) { counts[id.x] = 0U; });
}

/// The range is the number of pixels.
inline auto make_naive_histogram_kernel(uint32_t channels) {
  return kernel("histogram", {"image", "counts"}, [channels](auto id, auto image, auto counts) {
    for (uint32_t channel = 0; channel < channels; ++channel)
      atomic_add(counts, image[id.x * channels + channel] + channel * 256, 1U);
  });
}

}  // namespace gpuworth::portable
