// gpuworth: add, group 128, each 1
//
// Adds `count` pairs of numbers. The line above asks for groups of 128 threads, and one thread for each
// sum. Threads come in whole groups, so the last few may have nothing to do.
//
// T is the element type: float, or unsigned with --type u32.
// The sizes are uniforms that are declared for you, as are #version and the size of a group.

layout(std430, binding = 0) readonly buffer A { T a[]; };
layout(std430, binding = 1) readonly buffer B { T b[]; };
layout(std430, binding = 2) writeonly buffer Sum { T sum[]; };

void main() {
  uint i = thread_index();
  if (i < count) sum[i] = a[i] + b[i];
}
