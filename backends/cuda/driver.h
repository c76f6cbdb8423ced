#pragma once

// For what the CUDA runtime does not offer. It has opened the driver already.

#include <cuda.h>

#include <string_view>

#include "core/base/shared_library.h"

namespace gpuworth::cuda {

const SharedLibrary& get_driver_library();
/// Throws `MethodError` unless `status` is success.
void check_driver(CUresult status, std::string_view action);

}  // namespace gpuworth::cuda

#define DRIVER(name) ::gpuworth::cuda::get_driver_library().function<decltype(name)>(#name)
