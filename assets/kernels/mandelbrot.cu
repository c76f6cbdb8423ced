// gpuworth: mandelbrot, group 128, each 1
//
// Counts the iterations of z = z * z + c for each of `rows` by `columns` points. The viewport is left, top and
// step. The counts must be exact, so no product may be fused with a sum.

__global__ void mandelbrot(const float* viewport, unsigned* counts, unsigned rows, unsigned columns,
                           unsigned max_iterations) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= rows * columns) return;
  unsigned row = i / columns;
  float c_x = viewport[0] + __fmul_rn(float(i % columns), viewport[2]);
  float c_y = viewport[1] - __fmul_rn(float(row), viewport[2]);
  float x = 0.0f;
  float y = 0.0f;
  unsigned count = 0;
  for (; count < max_iterations; ++count) {
    float squared_length = __fmul_rn(x, x) + __fmul_rn(y, y);
    if (squared_length > 4.0f) break;
    float next_x = __fmul_rn(x, x) - __fmul_rn(y, y) + c_x;
    y = 2.0f * (x * y) + c_y;
    x = next_x;
  }
  counts[i] = count;
}
