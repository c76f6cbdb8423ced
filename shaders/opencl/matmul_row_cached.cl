// One work-item computes a whole row of C. It keeps its row of A in private memory, and its group copies
// one column of B at a time into local memory. Limited by having only m work-items, and by a private
// array far too large for registers.

#define CACHE 1024u  // Longer rows go through in pieces.

kernel void matmul_row_cached(global const T* a, global const T* b, global T* c, uint m, uint n, uint k, uint batch,
                              uint a_stride, uint b_stride) {
  T a_row[CACHE];
  local T b_column[CACHE];

  const uint groups_a_pair = (m + GROUP_SIZE - 1) / GROUP_SIZE;
  const uint pair = get_group_id(0) / groups_a_pair;
  const uint row = get_group_id(0) % groups_a_pair * GROUP_SIZE + get_local_id(0);
  a += pair * a_stride;
  b += pair * b_stride;
  c += pair * m * n;

  for (uint start = 0; start < k; start += CACHE) {
    const uint length = min(CACHE, k - start);
    // Work-items past the last row stay on: all of a group must reach each barrier.
    for (uint p = 0; p < length; ++p) a_row[p] = row < m ? a[row * k + start + p] : 0;

    for (uint column = 0; column < n; ++column) {
      for (uint p = get_local_id(0); p < length; p += GROUP_SIZE) b_column[p] = b[(start + p) * n + column];
      barrier(CLK_LOCAL_MEM_FENCE);  // The column is whole.
      T sum = 0;
      for (uint p = 0; p < length; ++p) sum += a_row[p] * b_column[p];
      if (row < m) c[row * n + column] = start == 0 ? sum : c[row * n + column] + sum;
      barrier(CLK_LOCAL_MEM_FENCE);  // Everyone has finished with it.
    }
  }
}
