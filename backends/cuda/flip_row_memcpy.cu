// One thread calls memcpy on one whole row. What helped on the CPU hurts here: inside a kernel, memcpy
// is a loop over single bytes.

#include "backends/cuda/picture.cuh"

namespace gpuworth::cuda {

__global__ void flip_row_memcpy_kernel(Picture picture) {
  const unsigned row = thread_index();
  if (row < picture.rows) memcpy(picture.flipped_row(row), picture.source_of(row), picture.row_bytes);
}

void flip_row_memcpy(Call& call) {
  flip_row_memcpy_kernel<<<blocks_for(call.shape.m, warp_size), warp_size, 0, call.stream>>>(Picture(call));
}

}  // namespace gpuworth::cuda
