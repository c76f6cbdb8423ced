#pragma once

// Between two kernels the GPU stands idle for a microsecond or two, and a product can take six. On Hopper
// the later kernel is launched while the earlier still runs, and waits for it on the device.

#include "backends/cuda/grid.cuh"

namespace gpuworth::cuda {

/// Every thread of a chained kernel calls this before it touches memory. It also lets the next be launched.
__device__ inline void wait_on_dependent_grids() {
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
  asm volatile("griddepcontrol.wait;" ::: "memory");
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}

struct Grid {
  dim3 blocks;
  dim3 threads;
  size_t shared_bytes = 0;
};

template <class... Parameters>
void launch_chained(const Call& call, void (*kernel)(Parameters...), const Grid& grid, const auto&... arguments) {
  cudaLaunchAttribute early{cudaLaunchAttributeProgrammaticStreamSerialization};
  early.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t config{grid.blocks, grid.threads, grid.shared_bytes,
                                  call.stream, &early,       call.gpu.has_wgmma};
  check(cudaLaunchKernelEx(&config, kernel, arguments...), "launching a kernel");
}

}  // namespace gpuworth::cuda
