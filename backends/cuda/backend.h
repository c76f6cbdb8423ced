#pragma once

#include "backends/gpu/gpu_device.h"
#include "core/backend/backend_descriptor.h"

namespace gpuworth::cuda {

/// A build without CUDA has the same methods, and no devices.
BackendDescriptor describe_backend();

// The rest exists only in a build with CUDA.

struct Call;
using Launcher = void(Call&);

/// The method that calls a launcher of kernels that nvcc compiled.
gpu::Binder make_launcher_binder(const std::function<Launcher>& launcher);
/// The `gpu::Binder` of `cuda/tuned`'s matmul, which times its variants at the first use of a shape class.
gpu::Launch bind_tuned_matmul(gpu::GpuDevice& device, const Partition& partition, const gpu::Buffers& buffers);

std::vector<DeviceInfo> find_devices(const DeviceOptions& options);
std::unique_ptr<Device> open_device(size_t index, const DeviceOptions& options);

}  // namespace gpuworth::cuda
