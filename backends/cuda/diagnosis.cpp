#include "backends/cuda/diagnosis.h"

#include <algorithm>

namespace gpuworth::cuda {

bool has_machine_code(std::span<const int> compiled_architectures, int major, int minor) {
  return std::ranges::any_of(compiled_architectures, [=](int architecture) {
    return architecture / 100 == major && architecture / 10 % 10 <= minor;
  });
}

std::vector<InstallationFault> diagnose_devices(const DeviceList& found, const DeviceOptions& /*options*/) {
  std::vector<InstallationFault> faults;
  for (const DeviceInfo& device : found.devices) {
    if (!device.driver.ends_with(jit_driver_suffix)) continue;
    faults.push_back(InstallationFault{
        device.name + " runs kernels that the driver compiles from PTX, which slows their first launch",
        "build on this machine with a CUDA toolkit that knows the card, and leave CUDA_FORCE_PTX_JIT unset", true});
  }
  return faults;
}

}  // namespace gpuworth::cuda
