// One thread copies one whole row, word by word. Limited by having only as many threads as rows, each
// a row apart from its neighbour, so that no two accesses merge.

#include "backends/cuda/picture.cuh"

namespace gpuworth::cuda {

__global__ void flip_row_loop_kernel(Picture picture) {
  const unsigned row = thread_index();
  if (row >= picture.rows) return;

  const uint8_t* from = picture.source_of(row);
  uint8_t* to = picture.flipped_row(row);
  // Packed rows of three-byte pixels need not start on a word.
  const bool aligned = (reinterpret_cast<uintptr_t>(from) | reinterpret_cast<uintptr_t>(to)) % 4 == 0;
  const unsigned words = aligned ? picture.row_bytes / 4 : 0;
  for (unsigned i = 0; i < words; ++i) reinterpret_cast<uint32_t*>(to)[i] = reinterpret_cast<const uint32_t*>(from)[i];
  for (unsigned i = 4 * words; i < picture.row_bytes; ++i) to[i] = from[i];
}

void flip_row_loop(Call& call) {
  flip_row_loop_kernel<<<blocks_for(call.shape.m, warp_size), warp_size, 0, call.stream>>>(Picture(call));
}

}  // namespace gpuworth::cuda
