#pragma once

#include "core/backend/kernel_source.h"
#include "core/backend/method_descriptor.h"

namespace gpuworth {

/// 0xRRGGBB in each theme.
struct BackendColour {
  uint32_t dark_theme = 0xA0A9B8;
  uint32_t light_theme = 0x4A5464;
};

/// A fault in a backend's installation, or a limitation of its driver, that `doctor` reports.
struct InstallationFault {
  std::string description;
  std::string fix;
  bool is_limitation = false;  ///< The device works all the same.
};

/// Every fact about one backend.
struct BackendDescriptor {
  std::string_view name;
  BackendColour colour{};
  std::string_view install_hint{};  ///< What to install when there is no device.
  /// Whether its methods work in the host's own memory. The first such backend is the fallback of `auto`.
  bool is_host = false;
  /// The language of users' kernels and of the library's generated source, if it compiles at run time.
  std::optional<Dialect> dialect{};
  std::string_view kernel_extension{};  ///< ".cl".
  /// Whether its software driver loads LLVM, two versions of which cannot share a process.
  bool loads_llvm = false;

  std::vector<MethodDescriptor> methods{};
  /// Throws `MethodError` with the reason if there are none.
  std::function<std::vector<DeviceInfo>(const DeviceOptions&)> find_devices{};
  /// `index` counts the devices that `find_devices` gave.
  std::function<std::unique_ptr<Device>(size_t index, const DeviceOptions&)> open_device{};
  /// Optional: looks for drivers that are installed but were not found, and for limitations of those that were.
  std::vector<InstallationFault> (*diagnose)(const DeviceList& found, const DeviceOptions&) = nullptr;
  /// For a backend whose kernels can be simulated: what a method launches. It opens no device.
  LaunchRecording (*record_launches)(const MethodDescriptor& method, const Shape& shape) = nullptr;
};

}  // namespace gpuworth
