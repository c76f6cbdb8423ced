// One core copies one pixel at a time, channel by channel. The build stops the compiler from turning
// this into the next rung. Limited by the instructions that each byte costs.

#include "backends/cpu/call.h"

namespace gpuworth::cpu {

void flip_loop(const Call& call) {
  const size_t width = call.shape.n;
  const size_t height = call.shape.m;
  const size_t channels = size_of(call.shape.type);
  const auto* input = call.get_input<uint8_t>(0);
  auto* output = call.get_output<uint8_t>();

  for (size_t y = 0; y < height; ++y) {
    for (size_t x = 0; x < width; ++x) {
      const uint8_t* from = input + ((height - 1 - y) * width + x) * channels;
      uint8_t* to = output + (y * width + x) * channels;
      to[0] = from[0];
      to[1] = from[1];
      to[2] = from[2];
      if (channels == 4) to[3] = from[3];
    }
  }
}

}  // namespace gpuworth::cpu
