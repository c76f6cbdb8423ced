// gpuworth: mandelbrot, group 128, each 1
//
// Counts the iterations of z = z * z + c for each of `rows` by `columns` points. The viewport is left, top and
// step. The counts must be exact, so no product may be fused with a sum.

#pragma OPENCL FP_CONTRACT OFF

kernel void mandelbrot(global const float* viewport, global uint* counts, uint rows, uint columns,
                       uint max_iterations) {
  uint i = get_global_id(0);
  if (i >= rows * columns) return;
  float c_x = viewport[0] + (float)(i % columns) * viewport[2];
  float c_y = viewport[1] - (float)(i / columns) * viewport[2];
  float x = 0.0f;
  float y = 0.0f;
  uint count = 0;
  for (; count < max_iterations; ++count) {
    float squared_length = x * x + y * y;
    if (squared_length > 4.0f) break;
    float next_x = x * x - y * y + c_x;
    y = 2.0f * (x * y) + c_y;
    x = next_x;
  }
  counts[i] = count;
}
