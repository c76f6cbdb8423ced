#include "backends/gl/adapter.h"

#include <array>
#include <cstdlib>

#include "backends/gl/render_node.h"
#include "backends/gpu/software_device.h"
#include "core/base/error.h"

namespace gpuworth::gl {
namespace {

struct DisplayCandidate {
  EGLDisplay display;
  std::filesystem::path render_node{};  ///< Empty if EGL does not tell.
};

std::filesystem::path find_render_node(EGLDeviceEXT device) {
  constexpr EGLint render_node_file = 0x3377;  // EGL_DRM_RENDER_NODE_FILE_EXT, which libepoxy 1.5 lacks.
  for (const EGLint name : {render_node_file, EGL_DRM_DEVICE_FILE_EXT}) {
    if (const char* path = eglQueryDeviceStringEXT(device, name)) return path;
  }
  return {};
}

std::vector<DisplayCandidate> find_displays() {
  if (!epoxy_has_egl()) throw MethodError(Status::unavailable, "no EGL driver is installed");
  if (!epoxy_has_egl_extension(EGL_NO_DISPLAY, "EGL_EXT_platform_device")) {
    // Android's EGL, for one, has only the default display.
    EGLDisplay display = eglGetDisplay(EGL_DEFAULT_DISPLAY);
    if (display == EGL_NO_DISPLAY) throw MethodError(Status::unavailable, "no EGL driver is installed");
    return {{display}};
  }
  std::array<EGLDeviceEXT, 32> devices{};
  EGLint count = 0;
  eglQueryDevicesEXT(devices.size(), devices.data(), &count);
  std::vector<DisplayCandidate> candidates;
  for (EGLDeviceEXT device : std::span(devices).first(count))
    candidates.push_back(
        {eglGetPlatformDisplayEXT(EGL_PLATFORM_DEVICE_EXT, device, nullptr), find_render_node(device)});
  return candidates;
}

size_t query_dedicated_memory() {
  GLint kibibytes = 0;
  if (epoxy_has_gl_extension("GL_NVX_gpu_memory_info"))
    glGetIntegerv(GL_GPU_MEMORY_INFO_DEDICATED_VIDMEM_NVX, &kibibytes);
  return static_cast<size_t>(kibibytes) * kibibyte;
}

/// GL has no query for this, so it depends on the kernel's description of the device where there is one.
bool is_integrated_context(const std::filesystem::path& render_node) {
  if (is_nvidia_context()) return get_gl_string(GL_RENDERER).contains("Tegra");
  if (render_node.empty()) return query_dedicated_memory() == 0;
  return is_integrated_gpu("/sys/class/drm" / render_node.filename() / "device");
}

/// Throws `MethodError` if the display has no context of this API.
Adapter describe_adapter(const DisplayCandidate& candidate, GlApi api, size_t index) {
  const Context context(candidate.display, api);
  const std::string renderer = get_gl_string(GL_RENDERER);
  const bool is_software = gpu::is_software_device(renderer);
  const bool shares_host_memory = is_software || is_integrated_context(candidate.render_node);
  // An integrated GPU's dedicated memory is only what the BIOS reserves for it.
  return {candidate.display, api,
          DeviceInfo{fmt::format("gl:{}", index), renderer.substr(0, renderer.find(is_software ? " (" : "/PCIe")),
                     is_software ? DeviceKind::cpu : DeviceKind::gpu, get_gl_string(GL_VERSION),
                     shares_host_memory ? 0 : query_dedicated_memory(), true},
          shares_host_memory};
}

}  // namespace

std::vector<Adapter> find_adapters(const DeviceOptions& options) {
  if (options.thread_count) setenv("LP_NUM_THREADS", std::to_string(*options.thread_count).c_str(), 1);
  const std::vector apis = options.gl_api == GlApi::es ? std::vector{GlApi::es} : std::vector{GlApi::core, GlApi::es};
  std::vector<Adapter> adapters;
  for (const DisplayCandidate& candidate : find_displays()) {
    for (const GlApi api : apis) {
      try {
        adapters.push_back(describe_adapter(candidate, api, adapters.size()));
        break;
      } catch (const MethodError&) {
        continue;  // If no API works, it may be a card that Mesa lists but only another vendor's driver can open.
      }
    }
  }
  if (!adapters.empty()) return adapters;
  throw MethodError(Status::unavailable, "no EGL device has {}{}", apis.size() > 1 ? "OpenGL 4.3 or " : "",
                    get_api_name(GlApi::es));
}

bool is_nvidia_context() { return get_gl_string(GL_VENDOR).starts_with("NVIDIA"); }

}  // namespace gpuworth::gl
