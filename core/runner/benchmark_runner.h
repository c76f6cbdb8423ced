#pragma once

#include "core/runner/measurement_options.h"
#include "core/worker/benchmark_client.h"

namespace gpuworth {

/// Accumulates one method's samples into its result. Whatever goes wrong with the method ends up in that result; only
/// `Cancelled` and `InputError` pass through.
class BenchmarkRunner {
 public:
  /// The result covers the latest `max_sample_count` samples.
  BenchmarkRunner(Problem problem, MethodConfig config, Timeouts timeouts, size_t max_sample_count,
                  size_t operation_count = 1);

  void run_first_call(BenchmarkClient& client);
  /// Returns the new round trips.
  std::vector<Milliseconds> collect_samples(BenchmarkClient& client, const SamplingPlan& plan);
  /// Nothing unless the output is correct, and so is in `pixels`.
  std::optional<LiveSample> collect_live_sample(BenchmarkClient& client, const LiveSamplePlan& plan,
                                                const SharedPixels& pixels);
  void discard_samples();

  [[nodiscard]] bool has_started() const { return has_started_; }
  [[nodiscard]] bool can_continue() const { return result_.status == Status::ok; }
  [[nodiscard]] const Result& get_result() const { return result_; }
  [[nodiscard]] const BenchmarkSpec& get_spec() const { return spec_; }

 private:
  void record_samples(const SampleBatch& batch);
  void record_error(const MethodError& error);

  BenchmarkSpec spec_;
  Timeouts timeouts_;
  size_t max_sample_count_;
  bool has_started_ = false;
  std::vector<Milliseconds> round_trips_;
  std::vector<PhaseTimes> phases_;
  Result result_;
};

}  // namespace gpuworth
