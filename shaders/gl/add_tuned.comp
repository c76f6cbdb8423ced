// One thread adds four pairs with 16-byte accesses. Limited by memory bandwidth.

layout(std430, binding = 0) readonly buffer A { T4 a[]; };
layout(std430, binding = 1) readonly buffer B { T4 b[]; };
layout(std430, binding = 2) writeonly buffer Sum { T4 sum[]; };

void main() {
  uint i = thread_index();
  if (i * 4u >= count) return;

  T4 value = a[i] + b[i];
  if (i * 4u + 4u <= count) {
    sum[i] = value;
  } else {
    sum[i].x = value.x;
    if (i * 4u + 1u < count) sum[i].y = value.y;
    if (i * 4u + 2u < count) sum[i].z = value.z;
  }
}
