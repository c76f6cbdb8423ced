// For batches of 4x4 matrices: one thread computes one row of C, with 16-byte accesses. The four
// threads of a pair read the same B, so it comes from memory once. Limited by memory bandwidth.

kernel void matmul_4x4(global const T4* restrict a, global const T4* restrict b, global T4* restrict c, uint m, uint n,
                       uint k, uint batch, uint a_stride, uint b_stride) {
  const uint index = get_global_id(0);
  const uint pair = index / 4;
  if (pair >= batch) return;

  const T4 row = a[pair * a_stride / 4 + index % 4];
  b += pair * b_stride / 4;
  c[index] = row.x * b[0] + row.y * b[1] + row.z * b[2] + row.w * b[3];
}
