#pragma once

#include <mutex>

#include "app/session/snapshot.h"

namespace gpuworth {

/// What is known of one method on the open problem.
struct StoredResult {
  MethodConfig config;
  std::optional<Result> live{};      ///< Measured between frames.
  std::optional<Result> isolated{};  ///< Measured back to back, with no drawing.
  bool shows_isolated = false;       ///< As in a scene or a replay, whose bars hold still.
  std::optional<PeakRates> peak_rates{};
  /// Measured on the Live view's inputs, and shown only there, since a method's time can depend on its data.
  std::optional<Result> animated{};
};

/// The one place where the window's results are kept, live or replayed. A session writes it, from any thread, and
/// views read only the snapshots made from it.
class ResultStore {
 public:
  struct Contents : SessionStatus {
    ProblemInfo problem_info{};
    /// All that has run on this problem, whether or not it has a row just now.
    std::vector<StoredResult> results{};
    /// Set in a replay: its rows, unless the request names its own.
    std::optional<std::vector<MethodConfig>> recorded_rows{};
    ImageSize display_size{};  ///< For the Live view's frames.

    /// Drops the results, the timeline and the live frame.
    void open_problem(ProblemInfo info);
    /// Adds an empty one if there is none.
    StoredResult& get_result(const MethodConfig& config);
    void add_timeline_point(TimelinePoint point);
  };

  explicit ResultStore(const BackendRegistry& registry) : registry_(registry) {}

  /// Calls `access` with the contents, under the lock.
  template <class Access>
  auto update(Access access) {
    const std::scoped_lock lock(mutex_);
    return access(contents_);
  }

  [[nodiscard]] Stage get_stage() const {
    const std::scoped_lock lock(mutex_);
    return contents_.activity.stage;
  }
  /// With the rows of `latest_request` or, while its problem is still loading, of the accepted request.
  [[nodiscard]] std::shared_ptr<const Snapshot> make_snapshot(const MeasurementRequest& latest_request) const;

 private:
  const BackendRegistry& registry_;
  mutable std::mutex mutex_;
  Contents contents_;
};

}  // namespace gpuworth
