// One thread computes one element of C. Neighbouring threads take neighbouring rows, so they read A
// and write C a whole row apart. Limited by those scattered accesses.

kernel void matmul_naive(global const T* a, global const T* b, global T* c, uint m, uint n, uint k, uint batch,
                         uint a_stride, uint b_stride) {
  const uint index = get_global_id(0);
  const uint pair = index / (m * n);
  const uint row = index % m;
  const uint column = index / m % n;
  if (pair >= batch) return;

  a += pair * a_stride + row * k;
  b += pair * b_stride + column;
  T sum = 0;
  for (uint p = 0; p < k; ++p) sum += a[p] * b[(size_t)p * n];
  c[(pair * m + row) * n + column] = sum;
}
