// What `doctor` reports about OpenCL drivers. It opens no platform, since it runs in the parent process.

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "backends/opencl/backend.h"
#include "core/base/shared_library.h"

namespace gpuworth::opencl {
namespace {

bool is_rusticl_disabled() {
  const char* vendor_directory = std::getenv("OCL_ICD_VENDORS");
  const std::filesystem::path directory = vendor_directory != nullptr ? vendor_directory : "/etc/OpenCL/vendors";
  std::error_code error;
  return std::getenv("RUSTICL_ENABLE") == nullptr && std::filesystem::exists(directory / "rusticl.icd", error);
}

}  // namespace

std::vector<InstallationFault> diagnose_drivers(const DeviceList& found, const DeviceOptions& /*options*/) {
  std::vector<InstallationFault> faults;
  const auto is_nvidia = [](const DeviceInfo& device) { return device.driver.starts_with("NVIDIA"); };
  if (std::ranges::none_of(found.devices, is_nvidia) && SharedLibrary({"libnvidia-opencl.so.1"}, "").fault().empty()) {
    faults.push_back({"NVIDIA's OpenCL library is installed, but no .icd file registers it",
                      "echo libnvidia-opencl.so.1 | sudo tee /etc/OpenCL/vendors/nvidia.icd"});
  }
  if (!std::ranges::contains(found.devices, DeviceKind::gpu, &DeviceInfo::kind) && is_rusticl_disabled()) {
    faults.push_back({"Mesa's Rusticl is installed, but RUSTICL_ENABLE is not set, so it lists no GPU",
                      "export RUSTICL_ENABLE=radeonsi, or iris, panfrost or whichever Mesa driver your GPU has"});
  }
  for (const DeviceInfo& device : found.devices) {
    if (device.driver.starts_with("Clover")) {
      faults.push_back(
          InstallationFault{fmt::format("{} runs on Mesa's Clover, which has only OpenCL C 1.1", device.name),
                            "for OpenCL C 1.2, enable Rusticl with RUSTICL_ENABLE and select it with --device", true});
    }
    if (device.name.contains("FPGA Emulation")) {
      faults.push_back(InstallationFault{fmt::format("{} reports an accelerator, but runs on the CPU", device.name),
                                         "for an Intel GPU, install intel-opencl-icd", true});
    }
  }
  return faults;
}

}  // namespace gpuworth::opencl
