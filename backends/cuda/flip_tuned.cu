// One thread stores 16 aligned bytes. Where rows do not keep that alignment, it loads the two aligned
// words around its bytes and shifts them into place. Limited by memory bandwidth.

#include "backends/cuda/picture.cuh"

namespace gpuworth::cuda {

__device__ uint4 load_unaligned(const uint8_t* from) {
  const unsigned skew = reinterpret_cast<uintptr_t>(from) % 16;
  const auto* words = reinterpret_cast<const uint4*>(from - skew);
  uint4 low = __ldg(words);
  uint4 high = __ldg(words + (skew != 0 ? 1 : 0));
  if ((skew & 8) != 0) {
    low = {low.z, low.w, high.x, high.y};
    high = {high.z, high.w, 0, 0};
  }
  if ((skew & 4) != 0) {
    low = {low.y, low.z, low.w, high.x};
    high.x = high.y;
  }
  const unsigned bits = skew % 4 * 8;
  return {__funnelshift_r(low.x, low.y, bits), __funnelshift_r(low.y, low.z, bits), __funnelshift_r(low.z, low.w, bits),
          __funnelshift_r(low.w, high.x, bits)};
}

/// For 16 bytes that span the end of a row.
__device__ void copy_bytes(const Picture& picture, unsigned row, unsigned column, uint8_t* to) {
  uint8_t bytes[16];
  unsigned count = 0;
#pragma unroll
  for (uint8_t& byte : bytes) {
    if (row < picture.rows) {
      byte = picture.source_of(row)[column];
      ++count;
    }
    column = column + 1 == picture.row_bytes ? 0 : column + 1;
    row += column == 0 ? 1 : 0;
  }
#pragma unroll
  for (unsigned i = 0; i < 16; ++i) {
    if (i < count) to[i] = bytes[i];
  }
}

template <bool aligned>
__global__ void flip_tuned_kernel(Picture picture) {
  const unsigned place = thread_index() * 16;
  const unsigned row = place / picture.row_bytes;
  const unsigned column = place % picture.row_bytes;
  if (row >= picture.rows) return;

  const uint8_t* from = picture.source_of(row) + column;
  auto* to = reinterpret_cast<uint4*>(picture.flipped + place);
  if (aligned) {
    *to = *reinterpret_cast<const uint4*>(from);
  } else if (column + 16 <= picture.row_bytes) {
    *to = load_unaligned(from);
  } else {
    copy_bytes(picture, row, column, picture.flipped + place);
  }
}

void flip_tuned(Call& call) {
  const auto kernel = call.shape.get_row_bytes() % 16 == 0 ? flip_tuned_kernel<true> : flip_tuned_kernel<false>;
  kernel<<<blocks_for(call.shape.get_extent_bytes(), 16 * block_size), block_size, 0, call.stream>>>(Picture(call));
}

}  // namespace gpuworth::cuda
