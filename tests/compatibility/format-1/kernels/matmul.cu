// gpuworth: matmul, group 128, each 1
//
// C = A B, where A is m x k and B is k x n, row by row. The line above asks for groups of 128 threads, and
// one thread for each element of C; `tile 16x16` in place of `each 1` would ask for one group for each tile.
// Threads come in whole groups, so the last few may have nothing to do.
//
// There are `batch` products, whose As and Bs lie `a_stride` and `b_stride` elements apart. T is the element
// type: float, or unsigned with --type u32.

__global__ void matmul(const T* a, const T* b, T* c, unsigned m, unsigned n, unsigned k, unsigned batch,
                       unsigned a_stride, unsigned b_stride) {
  const unsigned index = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned pair = index / (m * n);
  const unsigned row = index / n % m;
  const unsigned column = index % n;
  if (pair >= batch) return;

  T sum = 0;
  for (unsigned p = 0; p < k; ++p) sum += a[pair * a_stride + row * k + p] * b[pair * b_stride + p * n + column];
  c[index] = sum;
}
