// Neighbouring threads now take neighbouring columns, so one access to memory serves them all.
// Limited by making two loads for every multiplication.

kernel void matmul_coalesced(global const T* a, global const T* b, global T* c, uint m, uint n, uint k, uint batch,
                             uint a_stride, uint b_stride) {
  const uint index = get_global_id(0);
  const uint pair = index / (m * n);
  const uint row = index / n % m;
  const uint column = index % n;
  if (pair >= batch) return;

  a += pair * a_stride + row * k;
  b += pair * b_stride + column;
  T sum = 0;
  for (uint p = 0; p < k; ++p) sum += a[p] * b[(size_t)p * n];
  c[(pair * m + row) * n + column] = sum;
}
