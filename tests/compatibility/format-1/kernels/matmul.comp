// gpuworth: matmul, group 128, each 1
//
// C = A B, where A is m x k and B is k x n, row by row. The line above asks for groups of 128 threads, and
// one thread for each element of C; `tile 16x16` in place of `each 1` would ask for one group for each tile.
// Threads come in whole groups, so the last few may have nothing to do.
//
// There are `batch` products, whose As and Bs lie `a_stride` and `b_stride` elements apart. T is the element
// type: float, or unsigned with --type u32.
// The sizes are uniforms that are declared for you, as are #version and the size of a group.

layout(std430, binding = 0) readonly buffer A { T a[]; };
layout(std430, binding = 1) readonly buffer B { T b[]; };
layout(std430, binding = 2) writeonly buffer C { T c[]; };

void main() {
  uint index = thread_index();
  uint pair = index / (m * n);
  uint row = index / n % m;
  uint column = index % n;
  if (pair >= batch) return;

  T sum = T(0);
  for (uint p = 0u; p < k; ++p) sum += a[pair * a_stride + row * k + p] * b[pair * b_stride + p * n + column];
  c[index] = sum;
}
