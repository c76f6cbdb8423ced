#pragma once

#include <algorithm>

#include "backends/cpu/host_run.h"
#include "core/backend/backend_descriptor.h"
#include "core/base/error.h"
#include "core/operations/add/add.h"
#include "tests/support/paused_clock.h"

/// A GPU that adds, whose timing and faults a test decides, and which records how it is used.
namespace gpuworth {

struct DeviceScript {
  std::vector<Transfer> transfer_modes{Transfer::pageable};
  Milliseconds preparation_time{};
  bool compiles_at_first_launch = false;
  Milliseconds upload_time{};
  Milliseconds download_time{};
  Milliseconds launch_time{};  ///< Counted by the host's clock only.
  std::function<Milliseconds(Transfer)> get_kernel_time = [](Transfer) { return Milliseconds(1); };
  /// Called after each run, and may change its output or throw.
  std::function<void(Transfer, bool is_round_trip, std::span<std::byte> output)> after_run{};

  std::vector<Transfer> prepared_modes{};
  size_t run_count = 0;
  size_t cache_flush_count = 0;
  size_t open_count = 0;
};

class ScriptedRun final : public Run {
 public:
  ScriptedRun(const Shape& shape, Transfer transfer, DeviceScript& script)
      : run_(shape, add), transfer_(transfer), script_(script) {}

  const Operands& get_host_operands() override { return run_.get_host_operands(); }
  void upload() override { PausedClock::advance(script_.upload_time); }
  void download() override { PausedClock::advance(script_.download_time); }
  std::optional<Milliseconds> compute() override { return run_kernel(false); }
  void round_trip() override {
    upload();
    run_kernel(true);
    download();
  }
  void poison(std::byte pattern) override { run_.poison(pattern); }
  bool are_guards_intact(std::byte pattern) override { return run_.are_guards_intact(pattern); }
  void flush_device_caches() override { ++script_.cache_flush_count; }

 private:
  static void add(const cpu::Call& call) {
    std::transform(call.get_input<float>(0), call.get_input<float>(0) + call.shape.get_element_count(),
                   call.get_input<float>(1), call.get_output<float>(), std::plus());
  }
  Milliseconds run_kernel(bool is_round_trip) {
    run_.compute();
    ++script_.run_count;
    if (script_.after_run) script_.after_run(transfer_, is_round_trip, get_host_operands().outputs.front());
    const Milliseconds kernel_time = script_.get_kernel_time(transfer_);
    PausedClock::advance(script_.launch_time + kernel_time);
    return kernel_time;
  }

  cpu::HostRun run_;
  Transfer transfer_;
  DeviceScript& script_;
};

class ScriptedDevice final : public Device {
 public:
  explicit ScriptedDevice(DeviceScript& script) : script_(script) { ++script.open_count; }

  [[nodiscard]] const DeviceInfo& get_info() const override { return info_; }
  [[nodiscard]] std::vector<Transfer> get_transfer_modes() const override { return script_.transfer_modes; }
  [[nodiscard]] bool compiles_at_first_launch() const override { return script_.compiles_at_first_launch; }
  std::unique_ptr<Run> prepare(const MethodDescriptor& /*method*/, const Shape& shape, RunConfig config) override {
    script_.prepared_modes.push_back(config.transfer);
    PausedClock::advance(std::exchange(script_.preparation_time, {}));
    return std::make_unique<ScriptedRun>(shape, config.transfer, script_);
  }

  std::shared_ptr<void> lifetime_token;

 private:
  DeviceInfo info_{"scripted:0", "scripted", DeviceKind::gpu};
  DeviceScript& script_;
};

/// With the methods scripted/tuned and scripted/naive.
inline BackendDescriptor describe_scripted_backend(DeviceScript& script) {
  BackendDescriptor backend{.name = "scripted"};
  backend.methods = {{&add_operation, "scripted/naive", MethodRole::naive},
                     {&add_operation, "scripted/tuned", MethodRole::tuned}};
  backend.find_devices = [](const DeviceOptions&) {
    return std::vector{DeviceInfo{"scripted:0", "scripted", DeviceKind::gpu}};
  };
  backend.open_device = [&script](size_t, const DeviceOptions&) { return std::make_unique<ScriptedDevice>(script); };
  return backend;
}

}  // namespace gpuworth
