#pragma once

#include <cuda_runtime_api.h>

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "backends/cuda/gpu_properties.h"
#include "core/problem/shape.h"

namespace gpuworth::cuda {

/// Whether the error corrupts the context, and lasts until the process ends.
bool is_sticky_error(cudaError_t status);
/// Throws `MethodError` unless `status` is success.
void check(cudaError_t status, std::string_view doing);

/// Throws `MethodError`: the method cannot run here.
[[noreturn]] void refuse(std::string_view reason);

/// Device memory for a kernel's own use. It holds nothing from one launch to the next.
class Scratch {
 public:
  /// Grows on the first launch that needs more, and costs nothing after.
  std::byte* reserve(size_t bytes);

 private:
  std::unique_ptr<void, cudaError_t (*)(void*)> memory_{nullptr, cudaFree};
  size_t size_ = 0;
};

/// What a launcher is given. Pointers are 16-byte aligned, except for a flip's input.
struct Call {
  Shape shape;
  std::vector<const std::byte*> inputs;
  std::vector<std::byte*> outputs;
  cudaStream_t stream;
  const GpuProperties& gpu;
  std::shared_ptr<Scratch> scratch;

  /// Set by a launcher that chooses among kernels.
  std::string_view kernel_variant{};
  /// Set by one whose kernels choose from the data. Call it once they have finished; it supersedes `kernel_variant`.
  std::function<std::string()> read_kernel_variant{};
};

/// Keeps the stream busy until the host sets `is_enqueued`, which is in mapped memory, or for about a millisecond. What
/// is enqueued before that then runs without waiting for the host.
void launch_head_start(const unsigned* is_enqueued, cudaStream_t stream);
/// Reads `bytes` of device memory.
void launch_sweep(void* ballast, size_t bytes, cudaStream_t stream);
/// These return how many operations on that type they do. `sink` is a word of device memory.
using PeakLauncher = double(void* sink, ElementType type, const cudaDeviceProp& gpu, cudaStream_t stream);
PeakLauncher launch_arithmetic, launch_tensor_arithmetic;

}  // namespace gpuworth::cuda
