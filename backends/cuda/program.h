#pragma once

#include <cuda_runtime_api.h>

#include "backends/cuda/nvrtc.h"
#include "backends/gpu/program.h"

namespace gpuworth::cuda {

/// Where a kernel sees the buffer.
std::byte* address_of(const gpu::Buffer& buffer);

/// Loads a kernel onto this thread's device, to be launched on `stream`.
std::shared_ptr<gpu::Program> load_program(const Binary& binary, cudaStream_t stream);

}  // namespace gpuworth::cuda
