#pragma once

#include <algorithm>
#include <cmath>

#include "backends/cpu/host_run.h"
#include "core/backend/backend_descriptor.h"
#include "core/base/random.h"
#include "core/operations/add/add.h"
#include "tests/support/paused_clock.h"

/// Devices that add correctly, and whose times are known, because only they move the `PausedClock`.
namespace gpuworth {

struct SimulatedSpeeds {
  DeviceKind kind = DeviceKind::cpu;
  double kernel_rate = 1e5;  ///< Bytes per millisecond.
  Milliseconds latency{};
  double bus_rate = INFINITY;
  /// If set, the device also has `Transfer::pinned`, with this bus rate.
  std::optional<double> pinned_bus_rate{};
  Milliseconds launch_time{};  ///< Of each kernel run. The device's clock does not count it.
};

class SimulatedRun final : public Run {
 public:
  SimulatedRun(const Shape& shape, SimulatedSpeeds speeds)
      : run_(shape, add), byte_count_(static_cast<double>(count_total_bytes(shape))), speeds_(speeds) {}

  const Operands& get_host_operands() override { return run_.get_host_operands(); }
  void upload() override { advance_clock(get_transfer_time()); }
  std::optional<Milliseconds> compute() override { return compute_in(get_kernel_time()); }
  void round_trip() override { compute_in(get_transfer_time() + get_kernel_time()); }
  void poison(std::byte pattern) override { run_.poison(pattern); }
  bool are_guards_intact(std::byte pattern) override { return run_.are_guards_intact(pattern); }

 private:
  static void add(const cpu::Call& call) {
    std::transform(call.get_input<float>(0), call.get_input<float>(0) + call.shape.get_element_count(),
                   call.get_input<float>(1), call.get_output<float>(), std::plus());
  }
  /// Give or take 1%.
  static Milliseconds advance_clock(Milliseconds duration) {
    static size_t draw = 0;
    duration *= 1 + 0.01 * random_float(1, draw++);
    PausedClock::advance(duration);
    return duration;
  }
  Milliseconds compute_in(Milliseconds duration) {
    run_.compute();
    PausedClock::advance(speeds_.launch_time);
    return advance_clock(duration);
  }
  [[nodiscard]] Milliseconds get_kernel_time() const { return Milliseconds(byte_count_ / speeds_.kernel_rate); }
  [[nodiscard]] Milliseconds get_transfer_time() const {
    return speeds_.latency + Milliseconds(byte_count_ / speeds_.bus_rate);
  }

  cpu::HostRun run_;
  double byte_count_;
  SimulatedSpeeds speeds_;
};

class SimulatedDevice final : public Device {
 public:
  SimulatedDevice(DeviceInfo info, SimulatedSpeeds speeds, bool is_host)
      : info_(std::move(info)), speeds_(speeds), is_host_(is_host) {}

  [[nodiscard]] const DeviceInfo& get_info() const override { return info_; }
  [[nodiscard]] std::vector<Transfer> get_transfer_modes() const override {
    if (speeds_.pinned_bus_rate) return {Transfer::pageable, Transfer::pinned};
    return {is_host_ ? Transfer::none : Transfer::pageable};
  }
  std::unique_ptr<Run> prepare(const MethodDescriptor& /*method*/, const Shape& shape, RunConfig config) override {
    SimulatedSpeeds speeds = speeds_;
    if (config.transfer == Transfer::pinned) speeds.bus_rate = speeds.pinned_bus_rate.value_or(speeds.bus_rate);
    return std::make_unique<SimulatedRun>(shape, speeds);
  }
  PeakRates measure_peak_rates(ElementType /*type*/) override { return {1e3 * speeds_.kernel_rate, 1e9}; }

 private:
  DeviceInfo info_;
  SimulatedSpeeds speeds_;
  bool is_host_;
};

/// With one method for add, `name`/tuned.
inline BackendDescriptor describe_simulated_backend(std::string_view name, SimulatedSpeeds speeds, bool is_host) {
  const DeviceInfo info{std::string(name) + ":0", "simulated", speeds.kind};
  return {.name = name,
          .is_host = is_host,
          .methods = {{&add_operation, std::string(name) + "/tuned", MethodRole::tuned}},
          .find_devices = [=](const DeviceOptions&) { return std::vector{info}; },
          .open_device =
              [=](size_t, const DeviceOptions&) { return std::make_unique<SimulatedDevice>(info, speeds, is_host); }};
}

}  // namespace gpuworth
