// What `doctor` reports about GL drivers. It loads none, since it runs in the parent process.

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "backends/gl/backend.h"
#include "backends/gl/render_node.h"

namespace gpuworth::gl {
namespace {

/// Termux's own libEGL.so is Mesa's, which hides the system's.
std::optional<InstallationFault> diagnose_android_driver() {
  const char* android_root = std::getenv("ANDROID_ROOT");
  if (android_root == nullptr) return std::nullopt;
  const std::filesystem::path library = std::filesystem::path(android_root) / "lib64/libEGL.so";
  if (std::error_code error; !std::filesystem::exists(library, error)) return std::nullopt;
  return InstallationFault{
      fmt::format("GL found no GPU, whose driver on Android is {}", library.string()),
      "put links to the system's libEGL.so and libGLESv2.so on LD_LIBRARY_PATH, as in platforms.md"};
}

}  // namespace

std::vector<InstallationFault> diagnose_drivers(const DeviceList& found, const DeviceOptions& options) {
  std::vector<InstallationFault> faults;
  for (const DeviceInfo& device : found.devices) {
    if (options.gl_api == GlApi::es || !device.driver.starts_with("OpenGL ES")) continue;
    faults.push_back(InstallationFault{fmt::format("{} has no OpenGL 4.3, so it runs on OpenGL ES", device.name),
                                       "write your own kernels in GLSL ES 3.10, which has no implicit conversions",
                                       true});
  }
  if (!std::ranges::contains(found.devices, DeviceKind::gpu, &DeviceInfo::kind)) {
    const auto fault = diagnose_android_driver().or_else([] { return diagnose_render_nodes("/dev/dri"); });
    if (fault) faults.push_back(*fault);
  }
  return faults;
}

}  // namespace gpuworth::gl
