#include "backends/runtime/devices.h"

#include <algorithm>
#include <map>

#include "backends/registry/builtin_registry.h"
#include "backends/runtime/llvm_clash.h"
#include "core/base/error.h"

namespace gpuworth::portable {
namespace {

struct ProcessDevices {
  const BackendRegistry registry = make_builtin_registry();
  const std::string llvm_conflict = llvm_clash(system_libraries());
  std::mutex mutex;
  std::map<const BackendDescriptor*, std::shared_future<std::vector<DeviceInfo>>> device_lists;
  std::map<std::string, DeviceThread> device_threads;
};

/// It is never destroyed: drivers shut themselves down at exit, in an order that we cannot know.
ProcessDevices& get_process_devices() {
  static ProcessDevices& devices = *new ProcessDevices;
  return devices;
}

void require_no_llvm_conflict(const ProcessDevices& devices, const BackendDescriptor& backend) {
  if (devices.llvm_conflict.empty() || !backend.loads_llvm) return;
  for (const auto& [other, list] : devices.device_lists) {
    if (other->loads_llvm && has_loaded_llvm())
      throw MethodError(Status::unavailable, "this process has loaded {} already, and {}", other->name,
                        devices.llvm_conflict);
  }
}

}  // namespace

const BackendRegistry& get_registry() { return get_process_devices().registry; }

std::vector<const BackendDescriptor*> get_gpu_backends() {
  std::vector<const BackendDescriptor*> backends;
  for (const BackendDescriptor& backend : get_registry().get_backends()) {
    if (backend.dialect) backends.push_back(&backend);
  }
  // Only one of those that load LLVM can then be asked, and the last, GL, is the one that nearly every GPU has.
  if (!get_process_devices().llvm_conflict.empty())
    std::ranges::reverse(std::ranges::stable_partition(backends, std::logical_not(), &BackendDescriptor::loads_llvm));
  return backends;
}

std::vector<DeviceInfo> list_devices(const BackendDescriptor& backend) {
  ProcessDevices& devices = get_process_devices();
  const std::scoped_lock lock(devices.mutex);
  if (!devices.device_lists.contains(&backend)) {
    require_no_llvm_conflict(devices, backend);
    // On another thread, since looking for GL devices makes contexts current.
    devices.device_lists[&backend] = std::async(std::launch::async, backend.find_devices, DeviceOptions{});
  }
  return devices.device_lists[&backend].get();
}

DeviceThread& get_device_thread(const DeviceInfo& device) {
  const BackendDescriptor& backend = get_registry().get_backend(device.id);
  const std::vector<DeviceInfo> siblings = list_devices(backend);
  const size_t index = std::ranges::find(siblings, device.id, &DeviceInfo::id) - siblings.begin();
  ProcessDevices& devices = get_process_devices();
  const std::scoped_lock lock(devices.mutex);
  return devices.device_threads.try_emplace(device.id, backend, index).first->second;
}

}  // namespace gpuworth::portable
