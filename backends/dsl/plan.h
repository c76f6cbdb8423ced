#pragma once

#include "backends/dsl/analysis.h"

namespace gpuworth::portable {

/// The limits of a work-group on any device. A device may have lower ones.
constexpr size_t max_group_size = 1024;
constexpr size_t max_shared_byte_count = size_t{48} * 1024;

/// A recorded kernel, and what follows from the range, scalars and sizes of one call.
class Plan {
 public:
  /// Throws `Error` for a call that no device can run.
  explicit Plan(const Call& call);
  explicit Plan(Call&& call) = delete;  // A plan refers to its call.

  [[nodiscard]] const Call& call() const { return call_; }
  [[nodiscard]] const Steps& steps() const { return steps_; }
  [[nodiscard]] const StepFacts& facts(uint32_t step) const { return facts_[step]; }
  /// The first step known to hold the same value always: through copies that nothing assigns.
  [[nodiscard]] uint32_t origin(uint32_t step) const;

  /// One for each argument, including scalars, and then the shared arrays.
  [[nodiscard]] const std::vector<ArrayInfo>& get_arrays() const { return arrays_; }
  [[nodiscard]] uint32_t get_array_index(const Step& subscript) const { return steps_[subscript.operands[1]].detail; }
  [[nodiscard]] size_t get_shared_byte_count() const;
  [[nodiscard]] bool has_operator(Operator op) const;
  /// Whether barriers must order global memory too, because an inout() array is accessed without atomics.
  [[nodiscard]] bool has_global_barriers() const { return has_global_barriers_; }

  /// Whether the generated source has a bounds check.
  [[nodiscard]] bool checks_subscripts() const;
  [[nodiscard]] bool needs_host_bounds_checks() const { return needs_host_bounds_checks_; }
  /// `error_word` is what the bounds checks wrote: 0, or 1 plus the index of an array.
  void throw_if_out_of_bounds(uint32_t error_word) const;
  /// Whether the array is sure to be written whole and never read, so that a device need not be sent it.
  [[nodiscard]] bool overwrites(size_t argument) const;
  /// At most how many turns of loops a thread takes, if the innermost ones do `unrolled` bodies a turn.
  [[nodiscard]] double most_turns(size_t unrolled = 1) const;
  [[nodiscard]] bool is_innermost(uint32_t loop) const;

 private:
  void drop_unused_axes();
  void collect_arrays();
  void validate_group_operations(const LaunchGrid& grid) const;

  const Call& call_;
  Steps steps_;
  std::vector<ArrayInfo> arrays_;
  std::vector<StepFacts> facts_;
  bool has_global_barriers_ = false;
  bool needs_host_bounds_checks_ = false;
};

/// The name that the kernel gave the argument, or one made from its role and place.
std::string argument_name(const Call& call, size_t argument);

/// Runs the call on every core. Its arrays are in the host's memory.
void run_on_threads(const Plan& plan);

}  // namespace gpuworth::portable
