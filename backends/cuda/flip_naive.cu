// One thread moves one pixel, so there are threads enough, and neighbours' accesses merge. Limited by
// moving a byte at a time.

#include "backends/cuda/picture.cuh"

namespace gpuworth::cuda {

__global__ void flip_naive_kernel(Picture picture, unsigned width, unsigned channels) {
  const unsigned row = thread_index() / width;
  const unsigned first = thread_index() % width * channels;
  if (row >= picture.rows) return;

  for (unsigned i = first; i < first + channels; ++i) picture.flipped_row(row)[i] = picture.source_of(row)[i];
}

void flip_naive(Call& call) {
  const Shape& shape = call.shape;
  flip_naive_kernel<<<blocks_for(shape.m * shape.n), block_size, 0, call.stream>>>(Picture(call), shape.n,
                                                                                   size_of(shape.type));
}

}  // namespace gpuworth::cuda
