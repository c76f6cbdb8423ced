// gpuworth: transpose, group 128, each 1
//
// Transposes a matrix of `rows` by `columns`, with one thread for each element. The writes are strided; `tile
// 32x32` in place of `each 1` would ask for one group for each tile. T is the element type: float, or unsigned
// with --type u32. The scalar arguments are uniforms that are declared for you.

layout(std430, binding = 0) readonly buffer Input { T source[]; };
layout(std430, binding = 2) writeonly buffer Output { T transposed[]; };

void main() {
  uint i = thread_index();
  if (i < rows * columns) transposed[i % columns * rows + i / columns] = source[i];
}
