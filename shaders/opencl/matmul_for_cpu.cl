// For OpenCL on a CPU: one work-item computes a strip of C, 16 columns wide. It copies a panel of B into
// private memory, which stays in the L1 cache, and keeps a few rows of the strip in vector registers.
// Limited by the multipliers.

#define ROWS 6
#define DEPTH 256u

T16 load_row(global const T* from, uint width) {
  if (width == 16) return vload16(0, from);
  T values[16] = {0};
  for (uint j = 0; j < width; ++j) values[j] = from[j];
  return vload16(0, values);
}

void store_row(global T* to, uint width, T16 row) {
  T values[16];
  vstore16(row, 0, values);
  if (width == 16) {
    vstore16(row, 0, to);
  } else {
    for (uint j = 0; j < width; ++j) to[j] = values[j];
  }
}

kernel void matmul_for_cpu(global const T* restrict a, global const T* restrict b, global T* restrict c, uint m, uint n,
                           uint k, uint batch, uint a_stride, uint b_stride) {
  const uint across = (n + 15) / 16;
  const uint down = (m + STRIP_ROWS - 1) / STRIP_ROWS;
  const uint strip = get_global_id(0);
  const uint pair = strip / (across * down);
  const uint top = strip / across % down * STRIP_ROWS;
  const uint bottom = min(m, top + STRIP_ROWS);
  const uint left = strip % across * 16;
  const uint width = min(16u, n - left);
  a += pair * a_stride;
  b += pair * b_stride + left;
  c += pair * m * n + left;

  T16 panel[DEPTH];
  for (uint start = 0; start < k; start += DEPTH) {
    const uint depth = min(DEPTH, k - start);
    for (uint p = 0; p < depth; ++p) panel[p] = load_row(b + (start + p) * n, width);

    for (uint row = top; row < bottom; row += ROWS) {
      T16 sums[ROWS];
      global const T* a_rows[ROWS];  // Past the edge the last row is read again, and those sums are dropped.
#pragma unroll
      for (uint i = 0; i < ROWS; ++i) {
        sums[i] = 0;
        a_rows[i] = a + min(row + i, m - 1) * k + start;
      }
      for (size_t p = 0; p < depth; ++p) {
#pragma unroll
        for (uint i = 0; i < ROWS; ++i) sums[i] += a_rows[i][p] * panel[p];
      }
#pragma unroll
      for (uint i = 0; i < ROWS; ++i) {
        global T* to = c + (row + i) * n;
        if (row + i < bottom) store_row(to, width, start == 0 ? sums[i] : sums[i] + load_row(to, width));
      }
    }
  }
}
