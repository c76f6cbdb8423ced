// gpuworth: blur, group 128, each 4
//
// Blurs an image of `rows` rows of `row_bytes` bytes with the weights (1 4 6 4 1) x (1 4 6 4 1), and clamps
// coordinates to the edges. A pixel has `channels` bytes. The line above asks for one thread for each 4 bytes
// of the output.

__global__ void blur(const unsigned char* image, unsigned char* blurred, unsigned rows, unsigned row_bytes,
                     unsigned channels) {
  const unsigned weights[5] = {1, 4, 6, 4, 1};
  unsigned first = (blockIdx.x * blockDim.x + threadIdx.x) * 4;
  for (unsigned to = first; to < first + 4 && to < rows * row_bytes; ++to) {
    unsigned total = 128;
    for (unsigned i = 0; i < 5; ++i) {
      for (unsigned j = 0; j < 5; ++j) {
        unsigned y = min(max(to / row_bytes + i, 2u) - 2, rows - 1);
        unsigned x = min(max(to % row_bytes / channels + j, 2u) - 2, row_bytes / channels - 1);
        total += weights[i] * weights[j] * image[y * row_bytes + x * channels + to % channels];
      }
    }
    blurred[to] = total >> 8;
  }
}
