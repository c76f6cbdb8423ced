// One thread computes one element of C. Neighbouring threads take neighbouring rows, so they read A
// and write C a whole row apart. Limited by those scattered accesses.

layout(std430, binding = 0) readonly buffer A { T a[]; };
layout(std430, binding = 1) readonly buffer B { T b[]; };
layout(std430, binding = 2) buffer C { T c[]; };

void main() {
  uint index = thread_index();
  uint pair = index / (m * n);
  uint row = index % m;
  uint column = index / m % n;
  if (pair >= batch) return;

  uint a_row = pair * a_stride + row * k;
  uint b_column = pair * b_stride + column;
  uint place = (pair * m + row) * n + column;
  T sum = k_begin == 0u ? T(0) : c[place];
  for (uint p = k_begin; p < k_end; ++p) sum += a[a_row + p] * b[b_column + p * n];
  c[place] = sum;
}
