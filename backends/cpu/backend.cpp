#include "backends/cpu/backend.h"

#include <fmt/core.h>
#include <hwy/targets.h>
#include <tbb/global_control.h>

#include "backends/cpu/host_run.h"
#include "backends/cpu/peak_rates.h"
#include "core/backend/autotuner.h"
#include "core/base/parallel.h"
#include "core/base/system.h"

namespace gpuworth::cpu {
namespace {

DeviceInfo describe_processor(const DeviceOptions& options) {
  const auto targets = hwy::SupportedAndGeneratedTargets();
  const char* instruction_set = targets.empty() ? "no vector extensions" : hwy::TargetName(targets.front());
  return {"cpu:0", system::processor_name(), DeviceKind::cpu,
          fmt::format("{}, {}", format_count(system::threads_granted(options.thread_count), "thread"), instruction_set),
          system::available_memory()};
}

/// One run of the sample takes a few milliseconds.
constexpr double max_sample_flops_per_thread = 2e8;
constexpr size_t max_sample_bytes = 48 * mebibyte;
/// A core that idled during a one-thread variant takes about a millisecond to return to its full speed.
constexpr Milliseconds threaded_sample_time{1.5};
/// Below this, no variant uses a second thread.
constexpr double min_threaded_flops = 2.5e5;

size_t select_kernel(TuningCache& cache, std::string_view method_id, const Shape& shape,
                     const std::vector<NamedKernel>& kernels) {
  const double max_flops = max_sample_flops_per_thread * static_cast<double>(thread_count());
  TuningTask task{method_id, {}, reduce_for_tuning(shape, max_flops, max_sample_bytes), {}};
  for (const NamedKernel& kernel : kernels) task.variant_names.push_back(kernel.name);
  if (thread_count() > 1 && count_flops(shape) >= min_threaded_flops) task.min_sample_time = threaded_sample_time;
  std::optional<HostRun> sample;
  task.prepare_variant = [&](size_t index) -> VariantTimer {
    if (!sample) {
      // Untouched pages would all be one page of zeros, which is always cached.
      for (const auto input : sample.emplace(task.sample_shape, nullptr).get_host_operands().inputs)
        parallel_fill(input, std::byte{0x3C});
    }
    return [&kernel = kernels[index].kernel, &call = sample->get_call()] { return time_of([&] { kernel(call); }); };
  };
  return select_variant(cache, task);
}

class Processor final : public Device {
 public:
  explicit Processor(const DeviceOptions& options)
      : info_(describe_processor(options)),
        thread_limit_(tbb::global_control::max_allowed_parallelism, system::threads_granted(options.thread_count)) {}

  [[nodiscard]] const DeviceInfo& get_info() const override { return info_; }
  [[nodiscard]] std::vector<Transfer> get_transfer_modes() const override { return {Transfer::none}; }
  std::unique_ptr<Run> prepare(const MethodDescriptor& method, const Shape& shape, RunConfig /*config*/) override {
    const auto* list_kernels = std::any_cast<KernelLister>(&method.kernel);
    if (list_kernels == nullptr) return std::make_unique<HostRun>(shape, std::any_cast<Kernel>(method.kernel));
    const std::vector<NamedKernel> kernels = (*list_kernels)(shape);
    const NamedKernel& fastest = kernels[select_kernel(tuning_cache_, method.id, shape, kernels)];
    return std::make_unique<HostRun>(shape, fastest.kernel, fastest.name);
  }
  PeakRates measure_peak_rates(ElementType type) override {
    return {measure_memory_bandwidth(), measure_arithmetic_rate(type)};
  }

 private:
  DeviceInfo info_;
  tbb::global_control thread_limit_;
  TuningCache tuning_cache_ = open_tuning_cache(info_);
};

}  // namespace

BackendDescriptor describe_backend() {
  return {.name = "cpu",
          .colour = {0xEBA417, 0xB36B00},
          .is_host = true,
          .methods = describe_methods(),
          .find_devices = [](const DeviceOptions& options) { return std::vector{describe_processor(options)}; },
          .open_device = [](size_t, const DeviceOptions& options) { return std::make_unique<Processor>(options); }};
}

}  // namespace gpuworth::cpu
