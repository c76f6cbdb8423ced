#pragma once

#include <functional>
#include <vector>

#include "core/backend/device.h"
#include "core/operations/operation_descriptor.h"
#include "core/problem/preview.h"
#include "core/results/statistics.h"
#include "core/trace/race_check.h"

/// What a worker is asked to measure, and what it reports.
namespace gpuworth {

/// What a worker is busy with. A run's timeout applies to `running`.
enum class Stage { idle, loading, probing, preparing, running, checking, saving };
constexpr auto names_of(Stage /*tag*/) {
  return name_list("idle", "loading", "probing", "preparing", "running", "checking", "saving");
}
using StageListener = std::function<void(Stage)>;

/// How long to sample: both minimums must be reached.
struct SamplingPlan {
  size_t min_run_count = 1;
  Milliseconds min_duration{};
  bool flushes_caches = false;  ///< Before each run.
  /// Afterwards, feeds the outputs back as the operation's `state_links` say, so that a simulation moves on.
  bool advances_state = false;
};

/// Consecutive runs of one method, and the verification of their output.
struct SampleBatch {
  std::vector<Milliseconds> round_trips;
  std::vector<PhaseTimes> phases;
  bool uses_device_clock = false;
  std::string kernel_variant;
  VerificationResult verification;
  SharedPreview wrong_output_preview;
  SharedPreview mismatch_map;
};

struct FirstCallResult {
  Transfer transfer = Transfer::none;
  Milliseconds duration{};
  Milliseconds setup{};
  std::optional<Milliseconds> pageable_round_trip;
  std::optional<Milliseconds> staged_round_trip;
  size_t peak_memory = 0;
  SampleBatch samples;  ///< Has times only if the first call can stand as a sample.
  SharedPreview output_preview;
  RaceCheck race_check;
};

}  // namespace gpuworth
