// One thread still computes one element, but its group first copies a square tile of A and one of B
// into shared memory, where each number is then used TILE times. Limited by making two loads from shared
// memory for every multiplication.

kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void matmul_tiled(global const T* a, global const T* b,
                                                                                 global T* c, uint m, uint n, uint k,
                                                                                 uint batch, uint a_stride,
                                                                                 uint b_stride) {
  local T a_tile[TILE][TILE];
  local T b_tile[TILE][TILE];

  const uint across = (n + TILE - 1) / TILE;
  const uint down = (m + TILE - 1) / TILE;
  const uint group = get_group_id(0);
  const uint x = get_local_id(0) % TILE;
  const uint y = get_local_id(0) / TILE;
  const uint pair = group / (across * down);
  const uint row = group / across % down * TILE + y;
  const uint column = group % across * TILE + x;

  a += pair * a_stride;
  b += pair * b_stride;
  T sum = 0;
  // Threads outside the matrix stay on: every thread of a group must reach each barrier.
  for (uint start = 0; start < k; start += TILE) {
    a_tile[y][x] = row < m && start + x < k ? a[row * k + start + x] : 0;
    b_tile[y][x] = column < n && start + y < k ? b[(start + y) * n + column] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);  // The tiles are whole.
    for (uint p = 0; p < TILE; ++p) sum += a_tile[y][p] * b_tile[p][x];
    barrier(CLK_LOCAL_MEM_FENCE);  // Everyone has finished with them.
  }
  if (row < m && column < n) c[(pair * m + row) * n + column] = sum;
}
