#pragma once

#include "core/backend/launch_recording.h"
#include "core/backend/method_descriptor.h"

namespace gpuworth::gpu {

/// What an OpenCL method would launch on a discrete GPU, with generated inputs. It needs no driver, and runs nothing.
/// `method` must not be a vendor library, which needs a real device. Throws `MethodError`.
LaunchRecording record_opencl_launches(const MethodDescriptor& method, const Shape& shape);

}  // namespace gpuworth::gpu
