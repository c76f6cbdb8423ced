#pragma once

#include <deque>

#include "core/runner/scheduler.h"

namespace gpuworth {

struct SweepOptions {
  SamplingBudget requested_size_budget = quick_budget;
  Timeouts requested_size_timeouts{};
  SamplingBudget other_size_budget{Milliseconds(20), Milliseconds(75), Milliseconds(200)};
  /// At the other sizes, a method that would take longer than this for one run is left out.
  Milliseconds max_run_time{150};
  /// No size is begun after this much measuring.
  Seconds max_total_time{22};
  size_t operation_count = 1;  ///< Kernel runs per upload and download, at every size.
  /// The break-even count stays an estimate if one round trip with that many operations would take longer than this.
  Milliseconds max_probe_run_time{500};
};

/// The defaults, with the values of --timeout and --operations.
inline SweepOptions make_sweep_options(std::optional<Seconds> timeout, size_t operation_count = 1) {
  return {.requested_size_timeouts = Timeouts{}.apply_override(timeout), .operation_count = operation_count};
}

/// Measures a problem at its own size, then from small to large, and bisects each interval in which the winner changes.
/// Last, it measures the break-even count of operations per upload. It goes a size or a count at a time, so it can stop
/// and resume.
class SweepRunner {
 public:
  static constexpr size_t min_bytes = 4000;
  static constexpr size_t max_bytes = 256'000'000;
  /// A bound on the steps from `min_bytes` to `max_bytes`, the requested size and the bisections.
  static constexpr size_t max_size_count = 16;

  SweepRunner(Problem problem, std::vector<MethodConfig> configs, const SweepOptions& options);

  /// A size that is cancelled is left for the next call.
  void measure_next_size(BenchmarkClient& client, const ProgressListener& on_progress);

  [[nodiscard]] const Sweep& get_sweep() const { return sweep_; }
  [[nodiscard]] double estimate_progress() const;

 private:
  void measure_requested_size(BenchmarkClient& client, const ProgressListener& on_progress);
  void measure_other_size(BenchmarkClient& client, const Shape& shape, const ProgressListener& on_progress);
  void measure_break_even_probe(BenchmarkClient& client, size_t operation_count, const ProgressListener& on_progress);
  [[nodiscard]] std::optional<size_t> find_next_probe_count() const;
  [[nodiscard]] std::optional<Shape> find_bisection_shape() const;
  [[nodiscard]] std::vector<MethodConfig> select_quick_methods(const Shape& shape) const;

  Problem problem_;
  std::vector<MethodConfig> configs_;
  SweepOptions options_;
  Sweep sweep_;
  std::deque<Shape> pending_shapes_;
  size_t bisection_count_ = 0;
  bool has_all_sizes_ = false;
  bool has_failed_probe_ = false;
  Seconds elapsed_time_{};
};

}  // namespace gpuworth
