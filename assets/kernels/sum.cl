// gpuworth: sum, group 128
//
// Adds `count` elements into total[0]. There is one launch, and the output does not start at zero, so this
// kernel gets one group. Its size must be a power of two. T is the element type: float, or unsigned with --type
// u32.

kernel void sum(global const T* terms, global T* total, uint count) {
  local T partial[GROUP_SIZE];
  uint lane = get_local_id(0);
  T own = 0;
  for (uint i = lane; i < count; i += GROUP_SIZE) own += terms[i];
  partial[lane] = own;
  for (uint stride = GROUP_SIZE / 2; stride > 0; stride /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane < stride) partial[lane] += partial[lane + stride];
  }
  if (lane == 0) total[0] = partial[0];
}
