// gpuworth: flip, group 128, each 4
//
// Turns a picture upside down. The line above asks for groups of 128 threads, and one thread for each 4
// bytes of the output. Threads come in whole groups, so the last few may have nothing to do.
//
// The picture has `rows` rows of `row_bytes` bytes, tightly packed, and starts at `first_byte` of `source`.

kernel void flip(global const uchar* source, global uchar* flipped, uint rows, uint row_bytes, uint first_byte) {
  const uint first = get_global_id(0) * 4;
  for (uint to = first; to < first + 4 && to < rows * row_bytes; ++to) {
    const uint row = to / row_bytes;
    flipped[to] = source[first_byte + (rows - 1 - row) * row_bytes + to % row_bytes];
  }
}
