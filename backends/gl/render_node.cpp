#include "backends/gl/render_node.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <fstream>

namespace gpuworth::gl {
namespace {

namespace fs = std::filesystem;

std::string read_attribute(const fs::path& path) {
  std::string value;
  std::ifstream(path) >> value;
  return value;
}

}  // namespace

bool is_integrated_gpu(const fs::path& device_directory) {
  std::error_code error;
  if (fs::canonical(device_directory / "subsystem", error).filename() == "platform") return true;  // Part of an SoC.
  constexpr std::string_view intel_vendor_id = "0x8086";
  if (read_attribute(device_directory / "vendor") == intel_vendor_id)
    return fs::canonical(device_directory, error).filename() == "0000:00:02.0";  // Arc cards are behind a bridge.
  // amdgpu has a northbridge voltage only on an APU.
  for (const fs::directory_entry& monitor : fs::directory_iterator(device_directory / "hwmon", error)) {
    if (read_attribute(monitor.path() / "in1_label") == "vddnb") return true;
  }
  return false;
}

std::optional<InstallationFault> diagnose_render_nodes(const fs::path& node_directory) {
  std::optional<InstallationFault> fault;
  std::error_code error;
  for (const fs::directory_entry& node : fs::directory_iterator(node_directory, error)) {
    if (!node.path().filename().string().starts_with("renderD")) continue;
    if (access(node.path().c_str(), R_OK | W_OK) != 0) {
      const std::string cause = std::strerror(errno);
      return InstallationFault{fmt::format("cannot open the GPU at {}: {}", node.path().string(), cause),
                               "sudo usermod -aG render $USER, and log in again"};
    }
    fault = InstallationFault{
        fmt::format("the GPU at {} has no EGL driver with OpenGL 4.3 or OpenGL ES 3.1", node.path().string()),
        "install or update libgl1-mesa-dri or the vendor's driver; an older GPU has no compute shaders"};
  }
  return fault;
}

}  // namespace gpuworth::gl
