// One thread adds one pair of numbers. Limited by how few bytes each load asks for.

layout(std430, binding = 0) readonly buffer A { T a[]; };
layout(std430, binding = 1) readonly buffer B { T b[]; };
layout(std430, binding = 2) writeonly buffer Sum { T sum[]; };

void main() {
  uint i = thread_index();
  if (i < count) sum[i] = a[i] + b[i];
}
