#pragma once

#include <cuda_runtime_api.h>
#include <fmt/core.h>

#include "core/base/shared_library.h"

namespace gpuworth::cuda {

inline SharedLibrary open_toolkit_file(const std::string& name) {
  return {{name, "/usr/local/cuda/lib64/" + name}, "it comes with the CUDA toolkit"};
}

/// One of the toolkit's libraries, such as "libnvrtc", of the version that built this program.
inline SharedLibrary toolkit_library(const std::string& stem) {
  return open_toolkit_file(fmt::format("{}.so.{}", stem, CUDART_VERSION / 1000));
}

}  // namespace gpuworth::cuda
