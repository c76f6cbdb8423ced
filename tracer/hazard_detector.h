#pragma once

#include <array>

#include "tracer/memory_access.h"

namespace gpuworth::tracer {

/// Finds data races with a shadow record for each byte. It relies on the simulator's order: one work-group after
/// another and, between two barriers, one thread after another. Oclgrind's own detector takes eight times as long.
class HazardDetector {
 public:
  explicit HazardDetector(KernelTrace& trace) : trace_(trace) {}

  void begin_launch();
  void begin_group();
  /// Orders the work-group's earlier accesses to `space` before its later ones.
  void synchronize(MemorySpace space) { epochs_.at(static_cast<size_t>(space)) = ++latest_epoch_; }
  /// `access` is within bounds. `stored_data` is null unless it is a store, which replaces `old_data`.
  void check_access(const MemoryAccess& access, bool is_volatile_load, const uint8_t* old_data,
                    const uint8_t* stored_data);
  /// Drops a duplicate, and any past `max_trace_hazards`.
  void add_hazard(Hazard hazard);

 private:
  struct Record {
    uint32_t epoch = 0;  ///< 0 if there has been no access.
    uint32_t thread = 0;
    uint32_t line = 0;
  };
  /// By `StepKind`: the access that is the most likely to conflict with a later one.
  static constexpr size_t volatile_load_slot = 3;
  using Shadow = std::array<Record, volatile_load_slot + 1>;

  void add_race(const MemoryAccess& access, StepKind earlier_kind, size_t earlier_line);

  KernelTrace& trace_;
  std::vector<std::vector<Shadow>> shadows_;  ///< By array and byte.
  size_t launch_count_ = 0;
  uint32_t latest_epoch_ = 0;
  uint32_t group_first_epoch_ = 0;
  std::array<uint32_t, 2> epochs_{};  ///< By `MemorySpace`.
};

}  // namespace gpuworth::tracer
