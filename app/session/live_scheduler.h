#pragma once

#include <list>

#include "app/session/result_store.h"

namespace gpuworth {

/// What the command line sets for the whole of a live session.
struct LiveOptions {
  std::optional<Seconds> timeout{};
  bool runs_in_process = false;
};

/// Decides what the live window measures next, measures it, and writes the results to the store. Its calls block, so
/// `MeasurementThread` gives it a thread.
class LiveScheduler {
 public:
  LiveScheduler(const BackendRegistry& registry, const LiveOptions& options, ResultStore& store,
                WorkerPool::CancellationCheck is_cancelled = {});

  /// Throws `InputError` if the request's problem is refused, which leaves the store as it was.
  void accept_request(const std::shared_ptr<const MeasurementRequest>& request);
  /// One frame's work for the accepted request: a run of one row, or a step of the work that drawing would disturb.
  /// `on_isolated_step` is called before each part of the latter.
  void run_next_step(const ProgressListener& on_isolated_step);

 private:
  struct RowRunner {
    MethodConfig row;
    BenchmarkRunner runner;
    std::optional<BenchmarkRunner> animated_runner{};  ///< For the Live view.
  };

  void set_activity(const std::string& method, Stage stage);
  void open_problem(ProblemInfo info, const std::shared_ptr<const MeasurementRequest>& request);
  void retry_failed_row(const MethodConfig& row);
  void store_presentation_results(const ResultSet& result_set);
  /// Null unless the presentation has measured the request's problem, on the same devices.
  [[nodiscard]] const SceneMeasurement* find_scene_measurement(const MeasurementRequest& request, bool is_sweep) const;
  [[nodiscard]] bool has_pending_rows() const;
  void publish_presentation_results(std::optional<size_t> active_index = std::nullopt);
  [[nodiscard]] const Sweep* find_presentation_sweep() const;
  void store_sweep();

  void probe_backends();
  void compile_saved_kernels();
  void measure_sweep(const ProgressListener& on_progress);
  // These return whether they had work to do.
  bool measure_presentation(const ProgressListener& on_progress);
  bool measure_peak_rates(const Snapshot& snapshot, const ProgressListener& on_progress);
  bool measure_verdict_methods(const Snapshot& snapshot, const ProgressListener& on_progress);

  [[nodiscard]] bool runs_all_rows() const { return request_->runs_all_rows || request_->page == Page::limits; }
  std::optional<size_t> choose_next_row(const Snapshot& snapshot);
  /// Makes the row's first call if it has not been made. The flag tells whether it was made just now.
  std::pair<RowRunner&, bool> start_row(const MethodConfig& row, bool is_selected);
  void run_row(const MethodConfig& row, bool is_selected, bool is_first_sample);
  void run_live_view_row(const MethodConfig& row);
  /// Unless `is_urgent`, does nothing if the last call was too recent for its figures to have been read.
  void store_row_results(bool is_urgent);

  const BackendRegistry& registry_;
  std::optional<Seconds> timeout_;
  ResultStore& store_;
  BenchmarkClient client_;
  std::shared_ptr<const MeasurementRequest> request_;  ///< The store's accepted request. Null while none is open.

  PresentationPlan plan_;
  PresentationRunner presentation_runner_;
  std::optional<DeviceSettings> presentation_device_settings_;
  std::optional<SweepRunner> sweep_runner_;
  std::list<RowRunner> row_runners_;
  std::vector<UserKernel> compiled_kernels_;
  uint64_t file_fingerprint_ = 0;
  bool needs_probing_ = true;
  size_t round_robin_index_ = 0;
  Clock::time_point time_slice_end_;
  Clock::time_point next_store_time_;
  LiveFramePool frame_pool_;
  Clock::time_point animation_start_ = Clock::now();
};

}  // namespace gpuworth
