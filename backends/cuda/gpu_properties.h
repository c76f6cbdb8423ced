#pragma once

#include <cuda_runtime_api.h>

#include <string_view>

namespace gpuworth::cuda {

/// The build of our kernels that the driver loaded. It can be older than the card, if it was compiled from PTX.
struct LoadedCode {
  int architecture;  ///< 80 for sm_80.
  bool has_wgmma;    ///< Only sm_90a has it. Chained launches are in the same build.
};

/// Runs a kernel on the current device that reports how it was compiled.
LoadedCode query_loaded_code();

/// A card's limits, and what the loaded code can do on it. Kernels are chosen by these, never by `major` and `minor`.
struct GpuProperties : cudaDeviceProp {
  bool has_mma = false;
  bool has_wgmma = false;
  /// Whether the driver compiles each module at its first launch.
  bool uses_jit = false;
  /// What NVRTC compiles for.
  int nvrtc_architecture = 0;
  bool is_nvrtc_output_ptx = false;
};

/// The value of GPUWORTH_CUDA_ARCH, or empty.
std::string_view get_emulated_architecture();
/// Whether CUDA_FORCE_PTX_JIT makes the driver ignore all machine code.
bool is_ptx_jit_forced();

/// `emulated_architecture` is the value of GPUWORTH_CUDA_ARCH, or empty. Throws `MethodError` if it is unknown, or if
/// the card cannot run that architecture's code paths.
GpuProperties make_gpu_properties(const cudaDeviceProp& card, LoadedCode code, std::string_view emulated_architecture,
                                  bool is_jit_forced);

}  // namespace gpuworth::cuda
