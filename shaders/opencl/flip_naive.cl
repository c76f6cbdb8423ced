// One thread moves four bytes, one at a time. Limited by the division and the two accesses that every
// byte costs.

kernel void flip_naive(global const uchar* source, global uchar* flipped, uint rows, uint row_bytes, uint first_byte) {
  const uint first = get_global_id(0) * 4;
  for (uint to = first; to < min(first + 4, rows * row_bytes); ++to) {
    flipped[to] = source[first_byte + (rows - 1 - to / row_bytes) * row_bytes + to % row_bytes];
  }
}
