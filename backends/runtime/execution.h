#pragma once

#include <list>

#include "backends/dsl/plan.h"
#include "backends/runtime/storage.h"

namespace gpuworth::portable {

/// One call, with its arrays locked, which devices may attempt in turn.
class Execution {
 public:
  /// Throws `Error` for a call that no device can run.
  explicit Execution(Call call);

  /// Throws `MethodError` if the device declined, with the arrays' numbers unchanged, and `Error` if
  /// the kernel began and went wrong.
  Report attempt(const DeviceInfo& device);

 private:
  struct Array {
    size_t argument;
    detail::Storage* storage;
    bool is_written;
    bool is_resident;
  };

  void run_on_host(Report& report);
  void run_on(DeviceThread& device_thread, Report& report);
  void run_on(gpu::GpuDevice& device, detail::Storage& stray, Report& report);

  Call call_;
  Plan plan_{call_};
  std::list<detail::Storage> borrowed_;
  std::vector<Array> arrays_;
  std::vector<std::unique_lock<std::mutex>> locks_;
};

}  // namespace gpuworth::portable
