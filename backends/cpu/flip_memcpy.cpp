// A row's bytes keep their order, so one memcpy moves it, many bytes an instruction. Limited by the
// memory bandwidth that one core can draw.

#include <cstring>

#include "backends/cpu/call.h"

namespace gpuworth::cpu {

void flip_memcpy(const Call& call) {
  const size_t height = call.shape.m;
  const size_t row_bytes = call.shape.get_row_bytes();
  for (size_t y = 0; y < height; ++y) {
    std::memcpy(&call.operands.outputs[0][y * row_bytes], &call.operands.inputs[0][(height - 1 - y) * row_bytes],
                row_bytes);
  }
}

}  // namespace gpuworth::cpu
