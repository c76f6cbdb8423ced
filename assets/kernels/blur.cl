// gpuworth: blur, group 128, each 4
//
// Blurs an image of `rows` rows of `row_bytes` bytes with the weights (1 4 6 4 1) x (1 4 6 4 1), and clamps
// coordinates to the edges. A pixel has `channels` bytes. The line above asks for one thread for each 4 bytes
// of the output.

kernel void blur(global const uchar* image, global uchar* blurred, uint rows, uint row_bytes, uint channels) {
  const uint weights[5] = {1, 4, 6, 4, 1};
  uint first = get_global_id(0) * 4;
  for (uint to = first; to < first + 4 && to < rows * row_bytes; ++to) {
    uint total = 128;
    for (uint i = 0; i < 5; ++i) {
      for (uint j = 0; j < 5; ++j) {
        uint y = min(max(to / row_bytes + i, 2u) - 2, rows - 1);
        uint x = min(max(to % row_bytes / channels + j, 2u) - 2, row_bytes / channels - 1);
        total += weights[i] * weights[j] * image[y * row_bytes + x * channels + to % channels];
      }
    }
    blurred[to] = total >> 8;
  }
}
