#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/base/units.h"
#include "core/problem/operands.h"
#include "core/problem/shape.h"

/// The contract between the measuring code and a backend.
namespace gpuworth {

struct MethodDescriptor;

/// How data reaches the device and comes back. The host's own methods have `none`.
enum class Transfer { automatic, pageable, staged, pinned, mapped, pipelined, none };
constexpr auto names_of(Transfer /*tag*/) {
  return name_list("auto", "pageable", "staged", "pinned", "mapped", "pipelined", "none");
}
/// Whether the data starts and ends in ordinary memory, where users have it.
constexpr bool uses_pageable_memory(Transfer transfer) {
  return transfer == Transfer::pageable || transfer == Transfer::staged;
}

enum class DeviceKind { cpu, gpu };
constexpr auto names_of(DeviceKind /*tag*/) { return name_list("cpu", "gpu"); }

enum class GlApi { core, es };
constexpr auto names_of(GlApi /*tag*/) { return name_list("core", "es"); }

struct DeviceOptions {
  std::optional<size_t> thread_count{};  ///< Every core if it is not given.
  GlApi gl_api = GlApi::core;

  bool operator==(const DeviceOptions&) const = default;
};

struct DeviceInfo {
  std::string id;  ///< "cuda:0".
  std::string name;
  DeviceKind kind = DeviceKind::cpu;
  std::string driver{};
  size_t memory_bytes = 0;  ///< 0 where the API does not tell.
  bool flushes_subnormals = false;
};

/// The devices that one backend found.
struct DeviceList {
  std::vector<DeviceInfo> devices;
  std::string unavailable_reason{};  ///< Why there are none.
};

/// The highest rates per second that a device was measured at; 0 where one was not measured.
struct PeakRates {
  double memory_bandwidth = 0;  ///< Bytes read plus bytes written, by a copy far larger than the caches.
  double arithmetic = 0;        ///< Multiplications plus additions, on values in registers.
  double tensor = 0;            ///< The same, as the tensor cores do them on the values' parts.
};

struct RunConfig {
  Transfer transfer = Transfer::pageable;
  /// The kernel runs on at least this many partitions, if the problem and the device have partitions.
  size_t min_partition_count = 1;
  size_t operation_count = 1;  ///< Kernel runs per upload and download.
};
constexpr size_t max_operation_count = 100'000;

/// One method, set up for one shape. It owns the host memory too, since a transfer mode is mostly a choice of that
/// memory. Every call returns when its work is done; the caller holds the clock.
class Run {
 public:
  virtual ~Run() = default;

  virtual const Operands& get_host_operands() = 0;

  virtual void upload() {}
  /// Returns the kernel's time by the device's own clock, if it has one.
  virtual std::optional<Milliseconds> compute() = 0;
  virtual void download() {}
  /// Host memory to host memory with one wait, overlapped if the transfer mode allows.
  virtual void round_trip() { compute(); }

  /// These two take the place of `compute` and `round_trip` if `count`, the `RunConfig::operation_count`, is over 1.
  /// Each kernel run reads the previous one's outputs as the operation's `state_links` say, and the inputs stay
  /// unchanged. The default is only for operations without such links.
  virtual std::optional<Milliseconds> compute_repeatedly(size_t count) {
    std::optional<Milliseconds> total_time = Milliseconds::zero();
    for (size_t step = 0; step < count; ++step) {
      const std::optional<Milliseconds> time = compute();
      total_time = time && total_time ? std::optional(*total_time + *time) : std::nullopt;
    }
    return total_time;
  }
  virtual void round_trip_repeatedly(size_t count) {
    upload();
    compute_repeatedly(count);
    download();
  }

  /// Overwrites the outputs, their guard bytes, and whatever an earlier run left on the device.
  virtual void poison(std::byte pattern) = 0;
  /// Between two calls of `compute`: repeats the last `poison`, but keeps the inputs. Needed for users' kernels only.
  virtual void poison_outputs_again() {}
  virtual bool are_guards_intact(std::byte pattern) = 0;
  virtual void flush_device_caches() {}

  /// Which of its kernels the method took in `compute`, if it has several.
  virtual std::string get_kernel_variant() { return {}; }
  /// How long it took to obtain page-locked or shared host memory.
  [[nodiscard]] virtual Milliseconds get_allocation_time() const { return {}; }
};

class Device {
 public:
  virtual ~Device() = default;

  [[nodiscard]] virtual const DeviceInfo& get_info() const = 0;
  /// Simplest first.
  [[nodiscard]] virtual std::vector<Transfer> get_transfer_modes() const = 0;
  /// Throws `MethodError` if the method cannot run this shape, or in this mode, here.
  virtual std::unique_ptr<Run> prepare(const MethodDescriptor& method, const Shape& shape, RunConfig config) = 0;
  virtual PeakRates measure_peak_rates(ElementType /*type*/) { return {}; }
  /// Whether the driver compiles a built-in kernel at its first launch, which must not count against a run's timeout.
  [[nodiscard]] virtual bool compiles_at_first_launch() const { return false; }
  /// A limitation of the driver that could make a correct user's kernel give a wrong result, or nothing.
  [[nodiscard]] virtual std::string get_wrong_result_hint(std::string_view /*source*/, const Shape& /*shape*/) const {
    return {};
  }
};

}  // namespace gpuworth
