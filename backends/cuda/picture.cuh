#pragma once

#include <cstdint>

#include "backends/cuda/grid.cuh"

namespace gpuworth::cuda {

struct Picture {
  const uint8_t* source;
  uint8_t* flipped;
  unsigned rows;
  unsigned row_bytes;

  explicit Picture(const Call& call)
      : source(reinterpret_cast<const uint8_t*>(call.inputs[0])),
        flipped(reinterpret_cast<uint8_t*>(call.outputs[0])),
        rows(call.shape.m),
        row_bytes(call.shape.get_row_bytes()) {}

  /// The row of the input that becomes `row` of the output.
  __device__ const uint8_t* source_of(unsigned row) const { return source + (rows - 1 - row) * row_bytes; }
  __device__ uint8_t* flipped_row(unsigned row) const { return flipped + row * row_bytes; }
};

}  // namespace gpuworth::cuda
