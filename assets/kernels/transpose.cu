// gpuworth: transpose, group 128, each 1
//
// Transposes a matrix of `rows` by `columns`, with one thread for each element. The writes are strided; `tile
// 32x32` in place of `each 1` would ask for one group for each tile. T is the element type: float, or unsigned
// with --type u32.

__global__ void transpose(const T* source, T* transposed, unsigned rows, unsigned columns) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < rows * columns) transposed[i % columns * rows + i / columns] = source[i];
}
