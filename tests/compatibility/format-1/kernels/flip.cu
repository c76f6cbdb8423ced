// gpuworth: flip, group 128, each 4
//
// Turns a picture upside down. The line above asks for groups of 128 threads, and one thread for each 4
// bytes of the output. Threads come in whole groups, so the last few may have nothing to do.
//
// The picture has `rows` rows of `row_bytes` bytes, tightly packed, and starts at `first_byte` of `source`.

__global__ void flip(const unsigned char* source, unsigned char* flipped, unsigned rows, unsigned row_bytes,
                     unsigned first_byte) {
  const unsigned first = (blockIdx.x * blockDim.x + threadIdx.x) * 4;
  for (unsigned to = first; to < first + 4 && to < rows * row_bytes; ++to) {
    const unsigned row = to / row_bytes;
    flipped[to] = source[first_byte + (rows - 1 - row) * row_bytes + to % row_bytes];
  }
}
