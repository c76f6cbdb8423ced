// Kernels that serve the measuring, and are never measured.

#include "backends/cuda/diagnosis.h"
#include "backends/cuda/grid.cuh"

namespace gpuworth::cuda {

/// The limit ends the wait if the host is itself waiting for the stream, or has failed.
__global__ void head_start_kernel(const volatile unsigned* is_enqueued) {
  constexpr long long min_cycles = 150'000;
  constexpr long long max_cycles = 1'500'000;
  const long long start = clock64();
  while (clock64() - start < min_cycles || (*is_enqueued == 0 && clock64() - start < max_cycles)) {
  }
}

/// The write, which never happens, keeps the read alive.
__global__ void sweep_kernel(uint4* words) {
  const uint4 word = words[thread_index()];
  if ((word.x | word.y | word.z | word.w) == 0) words[thread_index()].x = 1;
}

__global__ void loaded_code_kernel(LoadedCode* code) {
#if defined(__CUDA_ARCH_FEAT_SM90_ALL)
  *code = {90, true};
#elif defined(__CUDA_ARCH__)
  *code = {__CUDA_ARCH__ / 10, false};
#endif
}

LoadedCode query_loaded_code() {
  Scratch memory;
  auto* on_device = reinterpret_cast<LoadedCode*>(memory.reserve(sizeof(LoadedCode)));
  loaded_code_kernel<<<1, 1>>>(on_device);
  check(cudaGetLastError(), "loading the kernels");
  LoadedCode code{};
  check(cudaMemcpy(&code, on_device, sizeof code, cudaMemcpyDeviceToHost), "loading the kernels");
  return code;
}

std::span<const int> get_compiled_architectures() {
  static constexpr int architectures[] = {__CUDA_ARCH_LIST__};
  return architectures;
}

void launch_head_start(const unsigned* is_enqueued, cudaStream_t stream) {
  head_start_kernel<<<1, 1, 0, stream>>>(is_enqueued);
}

void launch_sweep(void* ballast, size_t bytes, cudaStream_t stream) {
  sweep_kernel<<<bytes / sizeof(uint4) / block_size, block_size, 0, stream>>>(static_cast<uint4*>(ballast));
}

}  // namespace gpuworth::cuda
