#pragma once

#include "core/backend/backend_descriptor.h"

namespace gpuworth::gl {

BackendDescriptor describe_backend();
std::vector<MethodDescriptor> describe_methods();
std::vector<InstallationFault> diagnose_drivers(const DeviceList& found, const DeviceOptions& options);

}  // namespace gpuworth::gl
