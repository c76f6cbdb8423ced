// gpuworth: sum, group 128
//
// Adds `count` elements into total[0]. There is one launch, and the output does not start at zero, so this
// kernel gets one group. Its size must be a power of two. T is the element type: float, or unsigned with --type
// u32.

__global__ void sum(const T* terms, T* total, unsigned count) {
  __shared__ T partial[GROUP_SIZE];
  unsigned lane = threadIdx.x;
  T own = 0;
  for (unsigned i = lane; i < count; i += GROUP_SIZE) own += terms[i];
  partial[lane] = own;
  for (unsigned stride = GROUP_SIZE / 2; stride > 0; stride /= 2) {
    __syncthreads();
    if (lane < stride) partial[lane] += partial[lane + stride];
  }
  if (lane == 0) total[0] = partial[0];
}
