// Sums the integers below `count`. The sum is too small if the driver ends the loop early.

layout(std430, binding = 0) writeonly buffer Result { uint result; };

void main() {
  uint sum = 0u;
  for (uint i = 0u; i < count; ++i) sum += i;
  result = sum;
}
