// One thread stores 16 aligned bytes. Where rows do not keep that alignment, it loads the two aligned
// words around its bytes and shifts them into place. Limited by memory bandwidth.

uint4 load_unaligned(global const uint4* source, uint from) {
  uint4 low = source[from / 16];
  uint4 high = source[(from + 15) / 16];
  if (from & 8) {
    low = (uint4)(low.zw, high.xy);
    high.xy = high.zw;
  }
  if (from & 4) {
    low = (uint4)(low.yzw, high.x);
    high.x = high.y;
  }
  const uint bits = from % 4 * 8;
  return (low >> bits) | ((uint4)(low.yzw, high.x) << (31 - bits) << 1);
}

kernel void flip_tuned(global const uint4* restrict source, global uint4* restrict flipped, uint rows, uint row_bytes,
                       uint first_byte) {
  const uint to = get_global_id(0) * 16;
  uint row = to / row_bytes;
  uint column = to % row_bytes;
  if (row >= rows) return;

  const uint from = first_byte + (rows - 1 - row) * row_bytes + column;
  if (ALIGNED) {
    flipped[to / 16] = source[from / 16];
  } else if (column + 16 <= row_bytes) {
    flipped[to / 16] = load_unaligned(source, from);
  } else {  // These bytes span the end of a row.
#pragma unroll
    for (uint i = 0; i < 16; ++i) {
      if (row < rows)
        ((global uchar*)flipped)[to + i] =
            ((global const uchar*)source)[first_byte + (rows - 1 - row) * row_bytes + column];
      column = column + 1 == row_bytes ? 0 : column + 1;
      row += column == 0;
    }
  }
}
