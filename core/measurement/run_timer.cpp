#include "core/measurement/run_timer.h"

#include "core/base/host_memory.h"

namespace gpuworth {
namespace {

/// In a round trip this long, the two extra waits for the device are lost in the noise.
constexpr Milliseconds min_time_to_ignore_waits{200};
constexpr double max_device_to_host_time_ratio = 1.05;
constexpr Milliseconds max_launch_overhead{10};

}  // namespace

Milliseconds RunTimer::time_round_trip(bool flushes_caches) {
  if (SampleBatch unused; poisons_between_runs_) return time_phases(unused, flushes_caches);
  if (flushes_caches) flush_caches();
  if (operation_count_ > 1) return time_of([&] { run_.round_trip_repeatedly(operation_count_); });
  return time_of([&] { run_.round_trip(); });
}

Milliseconds RunTimer::time_phases(SampleBatch& batch, bool flushes_caches) {
  PhaseTimes phases;
  const bool moves_data = transfer_ != Transfer::none;
  if (moves_data) phases.upload = time_of([&] { run_.upload(); });
  if (flushes_caches) flush_caches();
  const auto [host_time, device_time] =
      poisons_between_runs_ ? time_separate_kernel_runs() : time_kernel_runs(operation_count_);
  if (moves_data) phases.download = time_of([&] { run_.download(); });
  phases.kernel = device_time.value_or(host_time);
  batch.uses_device_clock = device_time.has_value();
  batch.phases.push_back(phases);
  return phases.upload + host_time + phases.download;
}

RunTimer::KernelTime RunTimer::time_kernel_runs(size_t count) {
  std::optional<Milliseconds> device_time;
  const Milliseconds host_time =
      time_of([&] { device_time = count > 1 ? run_.compute_repeatedly(count) : run_.compute(); });
  return {host_time, validate_device_time(device_kind_, device_time, host_time)};
}

RunTimer::KernelTime RunTimer::time_separate_kernel_runs() {
  KernelTime total = time_kernel_runs(1);
  for (size_t run = 1; run < operation_count_; ++run) {
    run_.poison_outputs_again();
    const auto [host_time, device_time] = time_kernel_runs(1);
    // Runs in a row would share one wait for the device, so the later runs' waits do not count.
    total.by_host += device_time.value_or(host_time);
    total.by_device = total.by_device && device_time ? std::optional(*total.by_device + *device_time) : std::nullopt;
  }
  return total;
}

bool RunTimer::is_round_trip_sum_of_phases(bool flushes_caches, Milliseconds run_time) const {
  if (transfer_ == Transfer::none || poisons_between_runs_) return true;
  if (flushes_caches || transfer_ == Transfer::pipelined || transfer_ == Transfer::staged) return false;
  if (device_kind_ == DeviceKind::cpu) return true;
  return transfer_ != Transfer::mapped && run_time > min_time_to_ignore_waits;
}

void RunTimer::flush_caches() {
  evict_host_caches();
  run_.flush_device_caches();
}

std::optional<Milliseconds> validate_device_time(DeviceKind kind, std::optional<Milliseconds> device_time,
                                                 Milliseconds host_time) {
  const bool is_plausible = kind == DeviceKind::gpu && device_time && device_time->count() > 0 &&
                            *device_time <= host_time * max_device_to_host_time_ratio &&
                            host_time - *device_time < std::max(host_time / 2, max_launch_overhead);
  return is_plausible ? device_time : std::nullopt;
}

}  // namespace gpuworth
