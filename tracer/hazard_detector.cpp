#include "tracer/hazard_detector.h"

#include <algorithm>

namespace gpuworth::tracer {

void HazardDetector::begin_launch() {
  shadows_.clear();
  ++launch_count_;
}

void HazardDetector::begin_group() {
  group_first_epoch_ = ++latest_epoch_;
  epochs_.fill(group_first_epoch_);
}

void HazardDetector::check_access(const MemoryAccess& access, bool is_volatile_load, const uint8_t* old_data,
                                  const uint8_t* stored_data) {
  const TracedArray& array = trace_.arrays[access.array];
  shadows_.resize(trace_.arrays.size());
  std::vector<Shadow>& shadows = shadows_[access.array];
  shadows.resize(array.byte_count);
  const uint32_t epoch = epochs_.at(static_cast<size_t>(array.space));
  // Nothing orders two work-groups, but each has its own shared memory.
  const auto is_of_other_group = [&](const Record& record) {
    return array.space == MemorySpace::global && record.epoch != 0 && record.epoch < group_first_epoch_;
  };

  const auto first_byte = static_cast<size_t>(access.offset);
  for (size_t byte = first_byte; byte < std::min(first_byte + access.size, array.byte_count); ++byte) {
    const bool changes_byte = stored_data != nullptr && stored_data[byte - first_byte] != old_data[byte - first_byte];
    for (size_t slot = 0; slot < shadows[byte].size(); ++slot) {
      const Record& record = shadows[byte][slot];
      const StepKind kind = slot == volatile_load_slot ? StepKind::load : static_cast<StepKind>(slot);
      // OpenCL 1.2 has no atomic load, so a compare-exchange loop starts with a volatile one.
      const bool is_atomic_pair = (is_volatile_load && kind == StepKind::atomic) ||
                                  (slot == volatile_load_slot && access.kind == StepKind::atomic);
      const bool commutes = is_atomic_pair || (kind == access.kind && !changes_byte);
      const bool is_unordered = is_of_other_group(record) || (record.epoch == epoch && record.thread != access.thread);
      if (is_unordered && !commutes) add_race(access, kind, record.line);
    }
    Record& own = shadows[byte][is_volatile_load ? volatile_load_slot : static_cast<size_t>(access.kind)];
    if (!is_of_other_group(own) && own.epoch != epoch) own = {epoch, static_cast<uint32_t>(access.thread), access.line};
  }
}

void HazardDetector::add_race(const MemoryAccess& access, StepKind earlier_kind, size_t earlier_line) {
  Hazard race{HazardKind::race,
              trace_.arrays[access.array].name,
              {earlier_line, access.line},
              {earlier_kind, access.kind},
              access.offset};
  if (std::pair(earlier_line, earlier_kind) > std::pair<size_t, StepKind>(access.line, access.kind)) {
    std::ranges::reverse(race.lines);
    std::ranges::reverse(race.accesses);
  }
  add_hazard(std::move(race));
}

void HazardDetector::add_hazard(Hazard hazard) {
  hazard.launch_index = launch_count_ - 1;
  const bool is_known = std::ranges::any_of(trace_.hazards, [&](const Hazard& other) {
    return other.kind == hazard.kind && other.lines == hazard.lines && other.array == hazard.array;
  });
  if (!is_known && trace_.hazards.size() < max_trace_hazards) trace_.hazards.push_back(std::move(hazard));
}

}  // namespace gpuworth::tracer
