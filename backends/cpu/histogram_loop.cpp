// One core increments one counter for each byte. Limited by runs of equal values, in which each increment waits for
// the previous one.

#include <algorithm>

#include "backends/cpu/call.h"

namespace gpuworth::cpu {

void histogram_loop(const Call& call) {
  const size_t pixel_count = call.shape.get_element_count();
  const size_t channels = size_of(call.shape.type);
  const auto* image = call.get_input<uint8_t>(0);
  auto* counts = call.get_output<uint32_t>();

  std::fill_n(counts, channels * 256, 0);
  for (size_t pixel = 0; pixel < pixel_count; ++pixel) {
    for (size_t channel = 0; channel < channels; ++channel) ++counts[channel * 256 + image[pixel * channels + channel]];
  }
}

}  // namespace gpuworth::cpu
