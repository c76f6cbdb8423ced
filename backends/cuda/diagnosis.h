#pragma once

#include <span>

#include "core/backend/backend_descriptor.h"

namespace gpuworth::cuda {

/// Ends the `DeviceInfo::driver` of a card whose kernels the driver compiles.
constexpr std::string_view jit_driver_suffix = ", from PTX";

/// The architectures that this build has machine code for: 800 for sm_80.
std::span<const int> get_compiled_architectures();
/// Machine code runs on its own major version, from its minor version on.
bool has_machine_code(std::span<const int> compiled_architectures, int major, int minor);

std::vector<InstallationFault> diagnose_devices(const DeviceList& found, const DeviceOptions& options);

}  // namespace gpuworth::cuda
