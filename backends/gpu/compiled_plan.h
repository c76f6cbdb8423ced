#pragma once

#include "backends/dsl/translate.h"
#include "backends/gpu/gpu_device.h"
#include "core/base/error.h"

namespace gpuworth::portable {

/// The groups of a `LaunchGrid` are too large for a device, or for one compiled kernel on it.
class GroupSizeError : public MethodError {
 public:
  GroupSizeError(size_t group_size, size_t max_size);
  [[nodiscard]] size_t get_max_size() const { return max_size_; }

 private:
  size_t max_size_;
};

/// A plan, translated for one device and compiled there.
class CompiledPlan {
 public:
  /// Throws `MethodError` if the device cannot run it.
  CompiledPlan(gpu::GpuDevice& device, const Plan& plan, std::string_view preamble = {});

  [[nodiscard]] const std::string& source() const { return translation_.source.text; }
  /// `buffers` are as `Translation` lists them, and their numbers are ignored. Returns what enqueues the kernel.
  [[nodiscard]] std::function<void()> bind(std::vector<gpu::Binding> buffers) const;

 private:
  size_t threads_;
  Target target_;
  Translation translation_;
  std::shared_ptr<gpu::Program> program_;
};

}  // namespace gpuworth::portable
