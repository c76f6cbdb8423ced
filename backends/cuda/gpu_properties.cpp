#include "backends/cuda/gpu_properties.h"

#include <algorithm>
#include <array>
#include <cstdlib>

#include "core/base/error.h"
#include "core/base/units.h"

namespace gpuworth::cuda {
namespace {

constexpr int min_mma_architecture = 80;

struct ArchitectureLimits {
  int architecture;
  size_t max_block_shared_kibibytes;
  size_t multiprocessor_shared_kibibytes;
};

constexpr std::array<ArchitectureLimits, 6> architecture_limits{
    {{75, 64, 64}, {80, 163, 164}, {86, 99, 100}, {89, 99, 100}, {100, 227, 228}, {120, 99, 100}}};

void emulate_architecture(GpuProperties& gpu, std::string_view name) {
  const auto limits = std::ranges::find_if(
      architecture_limits, [&](const ArchitectureLimits& one) { return std::to_string(one.architecture) == name; });
  if (limits == architecture_limits.end())
    throw MethodError(Status::unavailable, "GPUWORTH_CUDA_ARCH is one of 75, 80, 86, 89, 100 and 120, not '{}'", name);
  const bool has_mma = limits->architecture >= min_mma_architecture;
  const size_t max_block_shared_bytes = limits->max_block_shared_kibibytes * kibibyte;
  if ((has_mma && !gpu.has_mma) || max_block_shared_bytes > gpu.sharedMemPerBlockOptin) {
    throw MethodError(Status::unavailable, "GPUWORTH_CUDA_ARCH={} needs {}, which this card lacks", name,
                      has_mma && !gpu.has_mma ? "the tensor cores of sm_80"
                                              : format_bytes(max_block_shared_bytes) + " of shared memory in a block");
  }
  gpu.has_mma = has_mma;
  gpu.has_wgmma = false;
  gpu.sharedMemPerBlockOptin = max_block_shared_bytes;
  gpu.sharedMemPerMultiprocessor = limits->multiprocessor_shared_kibibytes * kibibyte;
  gpu.nvrtc_architecture = std::min(gpu.nvrtc_architecture, limits->architecture);
  gpu.is_nvrtc_output_ptx = true;
}

std::string_view get_environment_variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

}  // namespace

std::string_view get_emulated_architecture() { return get_environment_variable("GPUWORTH_CUDA_ARCH"); }
bool is_ptx_jit_forced() { return get_environment_variable("CUDA_FORCE_PTX_JIT") == "1"; }

GpuProperties make_gpu_properties(const cudaDeviceProp& card, LoadedCode code, std::string_view emulated_architecture,
                                  bool is_jit_forced) {
  GpuProperties gpu{card};
  gpu.has_mma = code.architecture >= min_mma_architecture;
  gpu.has_wgmma = code.has_wgmma;
  // Machine code runs only within its major version.
  gpu.uses_jit = is_jit_forced || code.architecture / 10 != card.major;
  gpu.nvrtc_architecture = card.major * 10 + card.minor;
  gpu.is_nvrtc_output_ptx = is_jit_forced;
  if (!emulated_architecture.empty()) emulate_architecture(gpu, emulated_architecture);
  return gpu;
}

}  // namespace gpuworth::cuda
