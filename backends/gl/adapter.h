#pragma once

#include "backends/gl/context.h"

namespace gpuworth::gl {

struct Adapter {
  EGLDisplay display;
  GlApi api;  ///< GLES if that was requested, or if the device has no GL 4.3.
  DeviceInfo info;
  bool shares_host_memory;
};

/// The EGL devices that can run compute shaders. Throws `MethodError` if there are none.
std::vector<Adapter> find_adapters(const DeviceOptions& options);

/// Whether the current context belongs to NVIDIA's own driver.
bool is_nvidia_context();

}  // namespace gpuworth::gl
