#pragma once

#include "backends/runtime/device_thread.h"
#include "core/backend/backend_registry.h"

/// The process's devices. Each backend is asked once, when it is first needed, and each device opened once.
namespace gpuworth::portable {

const BackendRegistry& get_registry();

/// Those with GPUs to offer, in the order in which to try them.
std::vector<const BackendDescriptor*> get_gpu_backends();

/// Throws `MethodError` with the reason if the backend has none.
std::vector<DeviceInfo> list_devices(const BackendDescriptor& backend);

/// For a device that `list_devices` gave, other than the host. Throws `MethodError` if it will not open.
DeviceThread& get_device_thread(const DeviceInfo& device);

}  // namespace gpuworth::portable
