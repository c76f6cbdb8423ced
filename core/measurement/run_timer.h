#pragma once

#include "core/measurement/samples.h"

namespace gpuworth {

/// The only place where a method is timed. Each time covers `operation_count` kernel runs.
class RunTimer {
 public:
  /// With `poisons_between_runs`, each kernel run is timed by itself, so that none can reuse an earlier one's output.
  RunTimer(Run& run, DeviceKind device_kind, Transfer transfer, size_t operation_count, bool poisons_between_runs)
      : run_(run),
        device_kind_(device_kind),
        transfer_(transfer),
        operation_count_(operation_count),
        poisons_between_runs_(poisons_between_runs && operation_count > 1) {}

  Milliseconds time_round_trip(bool flushes_caches);
  /// Times the upload, the kernel and the download one after another, and adds them to `batch`. Returns their sum by
  /// the host's clock.
  Milliseconds time_phases(SampleBatch& batch, bool flushes_caches);

  /// Whether that sum can stand as the round trip, so that one run gives both. `run_time` is the last run's.
  [[nodiscard]] bool is_round_trip_sum_of_phases(bool flushes_caches, Milliseconds run_time) const;

 private:
  struct KernelTime {
    Milliseconds by_host{};
    std::optional<Milliseconds> by_device;  ///< Only if it is plausible.
  };

  KernelTime time_kernel_runs(size_t count);
  KernelTime time_separate_kernel_runs();
  void flush_caches();

  Run& run_;
  DeviceKind device_kind_;
  Transfer transfer_;
  size_t operation_count_;
  bool poisons_between_runs_;
};

/// The device's time for some work if it is plausible beside the host's. Software drivers' clocks miss most of it.
std::optional<Milliseconds> validate_device_time(DeviceKind kind, std::optional<Milliseconds> device_time,
                                                 Milliseconds host_time);

}  // namespace gpuworth
