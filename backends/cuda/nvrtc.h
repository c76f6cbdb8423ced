#pragma once

#include <string>
#include <vector>

/// CUDA's run-time compiler, which is opened on first use and needs no GPU.
namespace gpuworth::cuda {

struct Binary {
  std::string image;   ///< Machine code, or PTX.
  std::string symbol;  ///< The kernel's name in it.
  std::vector<std::string> global_variables;
};

/// Why NVRTC cannot be loaded, or nothing.
std::string nvrtc_missing();

/// `architecture` is 90 for sm_90. An architecture that NVRTC does not know gets PTX for sm_75.
/// Throws `MethodError` with the compiler's log.
Binary compile_with_nvrtc(const std::string& entry, const std::string& text, int architecture,
                          bool is_output_ptx = false);

}  // namespace gpuworth::cuda
