// Kernels that do nothing but arithmetic, to find the device's ceilings. Their writes, which never happen,
// keep them alive.

#include <type_traits>

#include "backends/cuda/tensor/wgmma.cuh"

namespace gpuworth::cuda {
namespace {

constexpr unsigned steps = 2048;
constexpr unsigned chains = 8;

template <class T>
__global__ void arithmetic_kernel(T* sink) {
  const T seed = static_cast<T>(thread_index() % 3) / 2 - 1;
  T values[chains];
  for (unsigned i = 0; i < chains; ++i) values[i] = seed + i;
#pragma unroll 32
  for (unsigned step = 0; step < steps; ++step) {
    for (T& value : values) value = value * value + seed;
  }
  T sum = 0;
  for (const T value : values) sum += value;
  if (sum == 12345) *sink = sum;
}

/// In each step a warp multiplies 16 rows by 128 columns, one k-block deep.
template <class T>
__global__ void __launch_bounds__(block_size, 1) tensor_kernel(T* sink) {
  constexpr auto type = std::is_same_v<T, float> ? tensor::MmaType::f16 : tensor::MmaType::u8;
  T sums[64]{};
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
  __shared__ __align__(1024) tensor::SmemTile<4, 128> tile;
  for (unsigned at = threadIdx.x; at < sizeof tile; at += block_size) tile.bytes[at] = {};
  tensor::ptx::fence_for_async_readers();
  __syncthreads();
  const uint64_t lines = tensor::ptx::make_descriptor(tile);
#pragma unroll 1
  for (unsigned step = 0; step < steps; step += 32) {
    tensor::ptx::wgmma_begin();
#pragma unroll
    for (unsigned i = 0; i < 32; ++i) tensor::ptx::wgmma<type>(sums, lines, lines, true);
    tensor::ptx::wgmma_commit();
    tensor::ptx::wgmma_wait<0>();
  }
  for (T& sum : sums) tensor::ptx::fence_register(sum);
#elif !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 800
  // For Blackwell, nvcc would unroll every step, and take minutes.
#pragma unroll 4
  for (unsigned step = 0; step < steps; ++step) {
#pragma unroll
    for (unsigned i = 0; i < 64; i += 4) tensor::ptx::mma<type>(sums + i, {step, 0, 0, 0}, uint2{i, 0});
  }
#endif
  T total = 0;
  for (const T sum : sums) total += sum;
  if (total == 12345) *sink = total;
}

}  // namespace

double launch_arithmetic(void* sink, ElementType type, const cudaDeviceProp& gpu, cudaStream_t stream) {
  const unsigned blocks = gpu.multiProcessorCount * 32;
  if (type == ElementType::f32) arithmetic_kernel<<<blocks, block_size, 0, stream>>>(static_cast<float*>(sink));
  if (type == ElementType::u32) arithmetic_kernel<<<blocks, block_size, 0, stream>>>(static_cast<uint32_t*>(sink));
  return 2.0 * blocks * block_size * chains * steps;
}

double launch_tensor_arithmetic(void* sink, ElementType type, const cudaDeviceProp& gpu, cudaStream_t stream) {
  const unsigned blocks = gpu.multiProcessorCount * 2;
  if (type == ElementType::f32) tensor_kernel<<<blocks, block_size, 0, stream>>>(static_cast<float*>(sink));
  if (type == ElementType::u32) tensor_kernel<<<blocks, block_size, 0, stream>>>(static_cast<uint32_t*>(sink));
  // A k-block is 16 halves or 32 bytes deep, and a term takes three products of halves or ten of bytes.
  const double terms_deep = type == ElementType::f32 ? 16.0 / 3 : 32.0 / 10;
  return 2.0 * blocks * block_size / warp_size * steps * 16 * 128 * terms_deep;
}

}  // namespace gpuworth::cuda
