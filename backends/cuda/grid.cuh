#pragma once

#include <cstdint>

#include "backends/cuda/call.h"

namespace gpuworth::cuda {

// Grids are one-dimensional, since only x can pass 65,535 blocks.

constexpr unsigned block_size = 256;
constexpr unsigned warp_size = 32;
constexpr unsigned all_lanes = ~0U;

__host__ __device__ constexpr unsigned blocks_for(size_t threads, unsigned size = block_size) {
  return static_cast<unsigned>((threads + size - 1) / size);
}

__device__ inline unsigned thread_index() { return blockIdx.x * blockDim.x + threadIdx.x; }

/// Every lane gets the sum over its part of the warp, which is `lanes` wide, of every `stride`th lane.
template <unsigned lanes = warp_size, unsigned stride = 1, class T>
__device__ T warp_sum(T value) {
  for (unsigned distance = lanes / 2; distance >= stride; distance /= 2)
    value += __shfl_xor_sync(all_lanes, value, distance);
  return value;
}

/// A kernel must ask for more than 48 KiB.
template <class Kernel>
void allow_shared_memory(const Call& call, Kernel kernel, size_t bytes) {
  // The driver would allow more than the limit of an emulated architecture.
  if (bytes > call.gpu.sharedMemPerBlockOptin) refuse("needs more shared memory than a block has on this card");
  check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, static_cast<int>(bytes)),
        "asking for shared memory");
}

/// Calls `launch` with A, B and the output, as arrays of float or of uint32_t.
template <class Launch>
void with_arrays(const Call& call, Launch launch) {
  const auto as = [&]<class T>(T) {
    launch(reinterpret_cast<const T*>(call.inputs[0]), reinterpret_cast<const T*>(call.inputs[1]),
           reinterpret_cast<T*>(call.outputs[0]));
  };
  call.shape.type == ElementType::f32 ? as(float{}) : as(uint32_t{});
}

/// Four numbers that move in one 16-byte access.
template <class T>
struct alignas(16) Quad {
  T at[4];
};

}  // namespace gpuworth::cuda
