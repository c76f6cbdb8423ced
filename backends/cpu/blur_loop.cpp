// One core adds 25 weighted neighbours for each byte. Limited by instructions: nothing is shared between neighbours.

#include <algorithm>

#include "backends/cpu/call.h"
#include "core/operations/blur/blur.h"

namespace gpuworth::cpu {

void blur_loop(const Call& call) {
  const auto width = static_cast<ptrdiff_t>(call.shape.n);
  const auto height = static_cast<ptrdiff_t>(call.shape.m);
  const auto channels = static_cast<ptrdiff_t>(size_of(call.shape.type));
  const auto* input = call.get_input<uint8_t>(0);
  auto* output = call.get_output<uint8_t>();

  for (ptrdiff_t y = 0; y < height; ++y) {
    for (ptrdiff_t x = 0; x < width; ++x) {
      for (ptrdiff_t channel = 0; channel < channels; ++channel) {
        uint32_t total = 0;
        for (ptrdiff_t i = 0; i < 5; ++i) {
          for (ptrdiff_t j = 0; j < 5; ++j) {
            const auto row = std::clamp<ptrdiff_t>(y + i - 2, 0, height - 1);
            const auto column = std::clamp<ptrdiff_t>(x + j - 2, 0, width - 1);
            total += blur_weights[i] * blur_weights[j] * input[(row * width + column) * channels + channel];
          }
        }
        output[(y * width + x) * channels + channel] = static_cast<uint8_t>((total + 128) >> 8);
      }
    }
  }
}

}  // namespace gpuworth::cpu
