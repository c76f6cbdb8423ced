#include "core/runner/scheduler.h"

#include <algorithm>
#include <utility>

#include "core/runner/stopping_criterion.h"

namespace gpuworth {
namespace {

constexpr size_t max_sample_count = 10'000;
constexpr Milliseconds max_time_slice{60};
constexpr int min_time_slice_count = 3;
/// Each user's kernel has a process, which holds a driver and its compiler.
constexpr ptrdiff_t max_user_kernel_worker_count = 4;

/// One method's way through a measurement: first call, warm-up, then time slices until its criterion is met.
class ScheduledBenchmark {
 public:
  ScheduledBenchmark(const Problem& problem, const MethodConfig& config, const MeasurementOptions& options)
      : runner_(problem, config,
                config.method == options.selected_method ? options.selected_timeouts : options.timeouts,
                max_sample_count, options.operation_count),
        criterion_(options.budget),
        budget_(options.budget),
        flushes_caches_(options.flushes_caches) {}

  void run_next_step(BenchmarkClient& client) {
    if (!runner_.has_started()) {
      runner_.run_first_call(client);
      if (runner_.can_continue()) run_warm_up(client);
      return;
    }
    if (std::exchange(has_only_warm_up_samples_, false)) runner_.discard_samples();
    const SamplingPlan plan{1, std::min(max_time_slice, budget_.min_time / min_time_slice_count), flushes_caches_};
    criterion_.add_elapsed_time(time_of([&] { runner_.collect_samples(client, plan); }));
  }

  [[nodiscard]] bool is_finished() const {
    return !runner_.can_continue() || (!has_only_warm_up_samples_ && criterion_.is_finished(runner_.get_result()));
  }
  [[nodiscard]] double estimate_progress() const { return is_finished() ? 1 : criterion_.estimate_progress(); }
  [[nodiscard]] const BenchmarkRunner& get_runner() const { return runner_; }
  [[nodiscard]] bool is_user_kernel() const { return is_user_method_id(runner_.get_result().method); }

 private:
  void run_warm_up(BenchmarkClient& client) {
    const Result& result = runner_.get_result();
    // A slow method is warm after its first call, and each of its runs costs too much to discard.
    if (result.sample_count == 0 || result.round_trip < budget_.warm_up_time) {
      const Milliseconds time_so_far = result.round_trip * static_cast<double>(result.sample_count);
      runner_.collect_samples(client, {1, std::max(budget_.warm_up_time - time_so_far, Milliseconds{})});
    }
    has_only_warm_up_samples_ = result.round_trip < budget_.warm_up_time || flushes_caches_;
    if (!has_only_warm_up_samples_) criterion_.add_elapsed_time(result.round_trip);
  }

  BenchmarkRunner runner_;
  StoppingCriterion criterion_;
  SamplingBudget budget_;
  bool flushes_caches_;
  /// They are kept until the first time slice, in case the user interrupts.
  bool has_only_warm_up_samples_ = false;
};

void run_round_robin(BenchmarkClient& client, std::vector<ScheduledBenchmark>& benchmarks, size_t max_group_size,
                     const ProgressListener& on_progress) {
  // With few kernels, the workers stay for the next problem of a sweep or a talk, and need not compile again.
  const bool stops_finished_workers =
      std::ranges::count_if(benchmarks, &ScheduledBenchmark::is_user_kernel) > max_user_kernel_worker_count;
  const auto has_capacity = [&](const std::vector<ScheduledBenchmark*>& group) {
    return group.size() < max_group_size &&
           (!stops_finished_workers ||
            std::ranges::count_if(group, &ScheduledBenchmark::is_user_kernel) < max_user_kernel_worker_count);
  };
  const auto run_next_step = [&](ScheduledBenchmark& benchmark) {
    double progress_sum = 0;
    for (const ScheduledBenchmark& other : benchmarks) progress_sum += other.estimate_progress();
    const BenchmarkRunner& runner = benchmark.get_runner();
    if (on_progress)
      on_progress(
          {runner.get_result().method, progress_sum / static_cast<double>(benchmarks.size()), runner.has_started()});
    benchmark.run_next_step(client);
    if (stops_finished_workers && benchmark.is_finished()) client.stop_user_kernel_worker(runner.get_result().method);
  };
  for (auto next = benchmarks.begin(); next != benchmarks.end();) {
    std::vector<ScheduledBenchmark*> group;
    for (; next != benchmarks.end() && has_capacity(group); ++next) {
      run_next_step(*next);
      if (next->get_runner().can_continue()) group.push_back(&*next);
    }
    while (!group.empty()) {
      std::erase_if(group, std::mem_fn(&ScheduledBenchmark::is_finished));
      for (ScheduledBenchmark* benchmark : group) run_next_step(*benchmark);
    }
    client.release_instances();
  }
}

}  // namespace

ResultSet measure_methods(BenchmarkClient& client, const Problem& problem, const std::vector<MethodConfig>& configs,
                          const MeasurementOptions& options, const ProgressListener& on_progress) {
  ResultSet result_set{client.describe_problem(problem), {}};
  const Shape& shape = result_set.problem.shape;
  std::vector<ScheduledBenchmark> benchmarks;
  benchmarks.reserve(configs.size());
  for (const MethodConfig& config : configs) benchmarks.emplace_back(problem, config, options);

  try {
    run_round_robin(client, benchmarks, BenchmarkClient::get_max_instance_count(shape), on_progress);
    for (const ScheduledBenchmark& benchmark : benchmarks) {
      Result& result = result_set.results.emplace_back(benchmark.get_runner().get_result());
      if (!options.measures_peak_rates || !result.is_ranked()) continue;
      if (on_progress) on_progress({result.method, 1, true});
      result.peak_rates = get_peak_rates_or_zeros(client, result.method, shape.type);
    }
  } catch (const Cancelled&) {
    result_set.results.clear();
    for (const ScheduledBenchmark& benchmark : benchmarks) {
      if (const Result& result = benchmark.get_runner().get_result(); !result.is_pending())
        result_set.results.push_back(result);
    }
  }
  return result_set;
}

PeakRates get_peak_rates_or_zeros(BenchmarkClient& client, std::string_view method, ElementType type) {
  try {
    return client.get_peak_rates(method, type);
  } catch (const MethodError&) {
    return {};
  }
}

}  // namespace gpuworth
