// One core reads along the input's rows and writes down the output's columns. Limited by the cache: each write touches
// another cache line.

#include "backends/cpu/call.h"

namespace gpuworth::cpu {

void transpose_loop(const Call& call) {
  const size_t rows = call.shape.m;
  const size_t columns = call.shape.n;
  const auto* input = call.get_input<uint32_t>(0);  // The bits of an f32 or a u32.
  auto* output = call.get_output<uint32_t>();

  for (size_t row = 0; row < rows; ++row) {
    for (size_t column = 0; column < columns; ++column) output[column * rows + row] = input[row * columns + column];
  }
}

}  // namespace gpuworth::cpu
