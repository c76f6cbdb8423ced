#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/base/enum_names.h"

/// What a kernel did to memory in the simulator, as plain data of bounded size. docs/explain.md defines the terms.
namespace gpuworth {

constexpr size_t warp_size = 32;
constexpr size_t sector_bytes = 32;
constexpr size_t bank_count = 32;
constexpr size_t bank_bytes = 4;
/// The widest access of one thread. A wider one is several requests.
constexpr size_t max_access_bytes = 16;
constexpr int64_t inactive_lane = -1;

constexpr size_t max_trace_steps = 384;
constexpr size_t max_trace_arrays = 32;
constexpr size_t max_trace_ranges = 2048;  ///< Of all the steps together.
constexpr size_t max_trace_hazards = 16;
constexpr size_t max_trace_text_bytes = 400;  ///< Of a source line or a name.
constexpr size_t max_traced_array_bytes = size_t{1} << 21;

enum class MemorySpace { global, shared };
constexpr auto names_of(MemorySpace /*tag*/) { return name_list("global", "shared"); }

enum class StepKind { load, store, atomic, barrier };
constexpr auto names_of(StepKind /*tag*/) { return name_list("load", "store", "atomic", "barrier"); }

struct TracedArray {
  std::string name;
  MemorySpace space = MemorySpace::global;
  size_t byte_count = 0;
  size_t row_bytes = 0;
  size_t element_bytes = 0;
};

struct SourceSite {
  size_t line = 0;     ///< From 1, or 0 if the optimizer merged several lines.
  size_t column = 0;   ///< From 1.
  std::string text;    ///< The whole line.
  std::string file{};  ///< Empty unless the line is in an included file.
};

struct ArrayRange {
  size_t array = 0;
  size_t offset = 0;
  size_t size = 0;
};

/// One memory instruction of the first warp, or a barrier.
struct TraceStep {
  StepKind kind = StepKind::load;
  size_t site = 0;
  size_t array = 0;
  size_t access_bytes = 0;
  std::vector<int64_t> offsets;  ///< In bytes, or `inactive_lane`, for each thread of the warp. None for a barrier.
  /// For a barrier: the global loads and shared stores of the whole work-group since the previous one.
  std::vector<ArrayRange> group_ranges;
};

/// Over all warps.
struct TraceCounts {
  size_t global_load_requests = 0;
  size_t global_load_sectors = 0;
  size_t global_store_requests = 0;
  size_t global_store_sectors = 0;
  size_t global_atomic_requests = 0;
  size_t global_atomic_sectors = 0;
  size_t global_bytes_used = 0;  ///< The distinct bytes of each request.
  size_t shared_requests = 0;
  size_t shared_bank_conflicts = 0;
  size_t barriers = 0;  ///< Counted once for each work-group.

  [[nodiscard]] size_t get_request_count() const {
    return global_load_requests + global_store_requests + global_atomic_requests;
  }
  [[nodiscard]] size_t get_sector_count() const {
    return global_load_sectors + global_store_sectors + global_atomic_sectors;
  }
};

enum class HazardKind { race, out_of_bounds, divergent_barrier };
constexpr auto names_of(HazardKind /*tag*/) { return name_list("race", "out-of-bounds", "divergent-barrier"); }

/// Undefined behaviour. A race has two `lines` and `accesses`, and the other kinds have one.
struct Hazard {
  HazardKind kind = HazardKind::race;
  std::string array;
  std::vector<size_t> lines;
  std::vector<StepKind> accesses;
  int64_t offset = 0;  ///< In bytes, of the first access that had it.
  /// For each of `lines`, its included file or an empty name. None if all are in the kernel's own file.
  std::vector<std::string> files{};
  size_t launch_index = 0;
  /// The text of each of `lines`, if they are in generated source, which the user has no file of. Otherwise none.
  std::vector<std::string> generated_lines{};
};

struct KernelTrace {
  std::string error;  ///< Why the simulator could not run the kernel, or nothing.
  bool is_complete = false;
  size_t group_size = 0;  ///< Of the first launch.
  TraceCounts counts;
  std::vector<Hazard> hazards;
  std::vector<TracedArray> arrays;
  std::vector<SourceSite> sites;
  std::vector<TraceStep> steps;
  size_t total_step_count = 0;  ///< Including those past `max_trace_steps`.
};

}  // namespace gpuworth
