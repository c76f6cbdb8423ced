#pragma once

#include "core/measurement/benchmark_instance.h"

namespace gpuworth {

/// An instance that has made its first call.
struct StartedInstance {
  std::unique_ptr<BenchmarkInstance> instance;
  FirstCallResult first_call;
};

/// Starts a method in the requested transfer mode or, for `Transfer::automatic`, in the device's fastest. It tries one
/// mode at a time, so that no two hold their memory at once. A wrong result in any mode is the method's result.
class TransferModeSelector {
 public:
  TransferModeSelector(Device& device, const MethodDescriptor& method, const Inputs& inputs,
                       const StageListener& on_stage, size_t operation_count)
      : device_(device), method_(method), inputs_(inputs), on_stage_(on_stage), operation_count_(operation_count) {}

  StartedInstance start(Transfer requested) &&;

 private:
  void switch_to(Transfer transfer);
  /// The round trip in this mode, or nothing if its result is wrong.
  std::optional<Milliseconds> time_mode(Transfer transfer);
  void switch_to_fastest(Milliseconds pageable_time);
  /// If the device has it.
  void time_staged_mode();
  /// Going by the current instance, which is pageable.
  [[nodiscard]] bool is_kernel_bound(Milliseconds pageable_time) const;
  [[nodiscard]] bool is_candidate(Transfer transfer) const;
  [[nodiscard]] bool is_correct() const { return current_.first_call.samples.verification.is_correct; }

  Device& device_;
  const MethodDescriptor& method_;
  const Inputs& inputs_;
  const StageListener& on_stage_;
  size_t operation_count_;
  StartedInstance current_;
  std::optional<Milliseconds> first_call_duration_;
  std::optional<Milliseconds> staged_time_;
};

}  // namespace gpuworth
