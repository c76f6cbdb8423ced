// gpuworth: sum, group 128
//
// Adds `count` elements into total[0]. There is one launch, and the output does not start at zero, so this
// kernel gets one group. Its size must be a power of two. T is the element type: float, or unsigned with --type
// u32. The scalar arguments are uniforms that are declared for you.

layout(std430, binding = 0) readonly buffer Input { T terms[]; };
layout(std430, binding = 2) writeonly buffer Output { T total[]; };
shared T partial[GROUP_SIZE];

void main() {
  uint lane = gl_LocalInvocationID.x;
  T own = T(0);
  for (uint i = lane; i < count; i += GROUP_SIZE) own += terms[i];
  partial[lane] = own;
  for (uint stride = GROUP_SIZE / 2u; stride > 0u; stride /= 2u) {
    memoryBarrierShared();
    barrier();
    if (lane < stride) partial[lane] += partial[lane + stride];
  }
  if (lane == 0u) total[0] = partial[0];
}
