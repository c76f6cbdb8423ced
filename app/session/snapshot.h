#pragma once

#include <deque>
#include <map>

#include "app/presentation/presentation_runner.h"
#include "app/session/live_frame.h"
#include "app/session/measurement_request.h"

namespace gpuworth {

struct TimelinePoint {
  std::string method;
  Milliseconds round_trip;
};
constexpr size_t max_timeline_length = 600;

/// What the measurement thread is busy with.
struct Activity {
  std::string method;
  Stage stage = Stage::idle;
  Clock::time_point start_time{};
};

/// A request that could not be followed, such as one for an unreadable file.
struct Rejection {
  uint64_t generation;
  std::string message;
};

/// What the views show besides the rows.
struct SessionStatus {
  /// The latest request that was followed. Null until a problem is open, and behind the user's while one loads.
  std::shared_ptr<const MeasurementRequest> accepted_request{};
  std::optional<Rejection> rejection{};
  size_t problem_open_count = 0;

  std::shared_ptr<const Sweep> sweep{};
  double sweep_progress = 0;
  AutoSelection auto_selection{};
  std::map<std::string, DeviceList, std::less<>> device_lists{};
  std::deque<TimelinePoint> timeline{};
  size_t total_sample_count = 0;                  ///< Of all points that were ever added to the timeline.
  std::shared_ptr<const LiveFrame> live_frame{};  ///< The latest, of whichever row.

  // The rest is for the live window only.
  Activity activity{};
  std::shared_ptr<const PresentationResults> presentation_results{};  ///< Null until a talk's devices are probed.
  /// By method: why a kernel as last saved does not compile. Its row is of the version before, if there was one.
  std::map<std::string, std::string> compile_errors{};
};

/// All that has been measured, laid out for one request. It never changes: each frame gets a new one.
struct Snapshot : SessionStatus {
  std::vector<MethodConfig> rows{};
  ResultSet displayed{};  ///< One result for each row.
  /// Those of the rows that were measured back to back, with no drawing. Verdicts and captions use no others.
  ResultSet isolated{};

  [[nodiscard]] bool has_problem() const { return accepted_request != nullptr; }
  [[nodiscard]] bool shows_problem(const Problem& problem) const {
    return has_problem() && accepted_request->problem == problem;
  }
  /// The row that `config` stands for. Nothing for `auto_method` until that is resolved.
  [[nodiscard]] std::optional<size_t> find_row(const MethodConfig& config) const;
};

}  // namespace gpuworth
