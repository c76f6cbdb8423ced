// Choosing a device, and telling the caller what happened.

#include <algorithm>
#include <ostream>

#include "backends/dsl/translate.h"
#include "backends/runtime/devices.h"
#include "backends/runtime/execution.h"
#include "core/backend/backend_registry.h"
#include "core/base/error.h"

namespace gpuworth::portable {
namespace {

/// A backend's name stands for its first GPU, or else its first device.
DeviceInfo device_named(std::string_view name) {
  const std::vector<DeviceInfo> devices = list_devices(get_registry().get_backend(name));
  if (name == get_backend_name(name)) {
    const auto gpu = std::ranges::find(devices, DeviceKind::gpu, &DeviceInfo::kind);
    return gpu != devices.end() ? *gpu : devices.front();
  }
  const auto found = std::ranges::find(devices, name, &DeviceInfo::id);
  if (found != devices.end()) return *found;
  throw MethodError(Status::unavailable, "there is no such device; the last is {}", devices.back().id);
}

Report run_on_named(std::string_view name, Execution& execution) {
  try {
    return execution.attempt(device_named(name));
  } catch (const InputError&) {
    throw Error(fmt::format("'{}' is no device: name cpu, cuda, opencl or gl, or one such as opencl:0", name));
  } catch (const MethodError& error) {
    throw Error(fmt::format("cannot run on {}: {}", name, error.what()));
  }
}

std::optional<Report> run_on_a_gpu(Execution& execution, std::vector<Report::Refusal>& refusals) {
  for (const BackendDescriptor* backend : get_gpu_backends()) {
    std::vector<DeviceInfo> devices;
    try {
      devices = list_devices(*backend);
    } catch (const MethodError& error) {
      refusals.push_back({std::string(backend->name), error.what()});
    }
    for (const DeviceInfo& device : devices) {
      try {
        if (device.kind == DeviceKind::gpu) return execution.attempt(device);
        refusals.push_back({device.id, device.name + " is not a GPU"});
      } catch (const MethodError& error) {
        refusals.push_back({device.id, error.what()});
      }
    }
  }
  return std::nullopt;
}

}  // namespace

Report detail::execute(std::string_view device, Call call) {
  const auto start = Clock::now();
  Execution execution(std::move(call));
  std::vector<Report::Refusal> refusals;
  std::optional<Report> gpu_report = device.empty() ? run_on_a_gpu(execution, refusals) : std::nullopt;
  const std::string_view name = device.empty() ? get_registry().get_host_backend().name : device;
  Report report = gpu_report ? std::move(*gpu_report) : run_on_named(name, execution);
  report.refusals = std::move(refusals);
  report.total = Clock::now() - start;
  return report;
}

std::string detail::source_of(std::string_view backend, const Call& call) {
  const BackendDescriptor* descriptor = get_registry().find_backend(backend);
  if (descriptor == nullptr || descriptor->name != backend || !descriptor->dialect)
    throw Error(fmt::format("'{}' has no generated source; cuda, opencl and gl do", backend));
  return translate(Plan(call), {*descriptor->dialect}).source.text;
}

std::ostream& operator<<(std::ostream& stream, const Report& report) {
  for (const auto& [device, reason] : report.refusals) stream << "not on " << device << ": " << reason << '\n';
  stream << fmt::format("ran on {} ({}) in {}: ", report.device, report.device_name, format_time(report.total));
  if (report.source.empty()) return stream << "kernel " << format_time(report.kernel) << '\n';
  return stream << fmt::format("{}, upload {}, kernel {}, download {}\n",
                               report.compiled ? "compile " + format_time(report.compile) : "cached",
                               format_time(report.upload), format_time(report.kernel), format_time(report.download));
}

}  // namespace gpuworth::portable
