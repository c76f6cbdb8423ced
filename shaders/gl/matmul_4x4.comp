// For batches of 4x4 matrices: one thread computes one row of C, with 16-byte accesses. The four
// threads of a pair read the same B, so it comes from memory once. Limited by memory bandwidth.

layout(std430, binding = 0) readonly buffer A { T4 a[]; };
layout(std430, binding = 1) readonly buffer B { T4 b[]; };
layout(std430, binding = 2) writeonly buffer C { T4 c[]; };

void main() {
  uint index = thread_index();
  uint pair = index / 4u;
  if (pair >= batch) return;

  T4 row = a[pair * a_stride / 4u + index % 4u];
  uint first = pair * b_stride / 4u;
  c[index] = row.x * b[first] + row.y * b[first + 1u] + row.z * b[first + 2u] + row.w * b[first + 3u];
}
