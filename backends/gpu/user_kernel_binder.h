#pragma once

#include "backends/gpu/gpu_device.h"

namespace gpuworth::gpu {

/// The method that compiles `source` in the device's dialect, and launches it as its `// gpuworth:` line says.
Binder make_user_kernel_binder(std::string source, SourceMap source_map);

}  // namespace gpuworth::gpu
