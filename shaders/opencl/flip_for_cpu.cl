// For OpenCL on a CPU: one work-item copies a whole row, in a loop that the compiler turns into wide
// moves. Limited by memory bandwidth.

kernel void flip_for_cpu(global const uchar* restrict source, global uchar* restrict flipped, uint rows, uint row_bytes,
                         uint first_byte) {
  const uint row = get_global_id(0);
  source += first_byte + (rows - 1 - row) * row_bytes;
  flipped += row * row_bytes;
  for (size_t i = 0; i < row_bytes; ++i) flipped[i] = source[i];
}
