// gpuworth: mandelbrot, group 128, each 1
//
// Counts the iterations of z = z * z + c for each of `rows` by `columns` points. The viewport is left, top and
// step. The counts must be exact, so no product may be fused with a sum. The scalar arguments are uniforms that
// are declared for you.

#ifdef GL_ES
#extension GL_EXT_gpu_shader5 : require
#endif

layout(std430, binding = 0) readonly buffer Input { float viewport[]; };
layout(std430, binding = 2) writeonly buffer Output { uint counts[]; };

void main() {
  uint i = thread_index();
  if (i >= rows * columns) return;
  precise float c_x = viewport[0] + float(i % columns) * viewport[2];
  precise float c_y = viewport[1] - float(i / columns) * viewport[2];
  precise float x = 0.0;
  precise float y = 0.0;
  uint count = 0u;
  for (; count < max_iterations; ++count) {
    precise float squared_length = x * x + y * y;
    if (squared_length > 4.0) break;
    precise float next_x = x * x - y * y + c_x;
    y = 2.0 * (x * y) + c_y;
    x = next_x;
  }
  counts[i] = count;
}
