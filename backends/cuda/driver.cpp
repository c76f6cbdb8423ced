#include "backends/cuda/driver.h"

#include "backends/cuda/call.h"
#include "core/base/error.h"

namespace gpuworth::cuda {

const SharedLibrary& get_driver_library() {
  static const SharedLibrary library({"libcuda.so.1"}, "it comes with NVIDIA's driver");
  return library;
}

void check_driver(CUresult status, std::string_view action) {
  if (status == CUDA_SUCCESS) return;
  // A sticky error is the runtime's too, and has the same number there.
  if (is_sticky_error(static_cast<cudaError_t>(status))) check(static_cast<cudaError_t>(status), action);
  const char* text = nullptr;
  DRIVER(cuGetErrorString)(status, &text);
  throw MethodError(Status::failed, "CUDA: {} while {}", text != nullptr ? text : "an unknown error", action);
}

}  // namespace gpuworth::cuda
