// gpuworth: flip, group 128, each 4
//
// Broken on purpose. The picture comes out upside down, and to the eye it is right. Is it?

kernel void flip(global const uchar* source, global uchar* flipped, uint rows, uint row_bytes, uint first_byte) {
  const uint first = get_global_id(0) * 4;
  for (uint to = first; to < first + 4 && to < rows * row_bytes; ++to) {
    const uint row = to / row_bytes;
    const uint mirrored = min(rows - row, rows - 1);
    flipped[to] = source[first_byte + mirrored * row_bytes + to % row_bytes];
  }
}
