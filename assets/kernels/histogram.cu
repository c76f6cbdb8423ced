// gpuworth: histogram, group 128, tile 1x256
//
// Counts the values in an image of `pixel_count` pixels of `channels` bytes. The output has a row of 256 counts
// for each channel. It does not start at zero, so the line above asks for one group for each row.

__global__ void histogram(const unsigned char* image, unsigned* counts, unsigned pixel_count, unsigned channels) {
  __shared__ unsigned bins[256];
  unsigned channel = blockIdx.x;
  unsigned lane = threadIdx.x;
  for (unsigned i = lane; i < 256; i += GROUP_SIZE) bins[i] = 0;
  __syncthreads();
  for (unsigned pixel = lane; pixel < pixel_count; pixel += GROUP_SIZE) {
    unsigned value = image[pixel * channels + channel];
    atomicAdd(&bins[value], 1);
  }
  __syncthreads();
  for (unsigned i = lane; i < 256; i += GROUP_SIZE) counts[channel * 256 + i] = bins[i];
}
