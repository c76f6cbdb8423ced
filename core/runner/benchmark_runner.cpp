#include "core/runner/benchmark_runner.h"

namespace gpuworth {
namespace {

constexpr size_t max_stored_timeline_length = 120;

template <class T>
void append_and_trim(std::vector<T>& items, const std::vector<T>& new_items, size_t max_count) {
  items.insert(items.end(), new_items.begin(), new_items.end());
  if (items.size() > max_count) items.erase(items.begin(), items.end() - static_cast<ptrdiff_t>(max_count));
}

}  // namespace

BenchmarkRunner::BenchmarkRunner(Problem problem, MethodConfig config, Timeouts timeouts, size_t max_sample_count,
                                 size_t operation_count)
    : spec_{std::move(problem), std::move(config), {}, operation_count},
      timeouts_(timeouts),
      max_sample_count_(max_sample_count),
      result_{.method = spec_.config.method, .transfer = spec_.config.transfer} {
  result_.operation_count = operation_count;
}

void BenchmarkRunner::run_first_call(BenchmarkClient& client) {
  if (const MethodDescriptor* method = client.get_registry().find_method(*spec_.problem.operation, result_.method))
    result_.role = method->role;
  try {
    result_.device = client.get_device(result_.method);
    const bool is_plugin = spec_.problem.operation->plugin_file != nullptr;
    spec_.timeout = timeouts_.get_run_timeout(is_plugin ? MethodRole::user : result_.role, result_.device.kind);
    const FirstCallResult first_call = client.run_first_call(spec_);
    spec_.config.transfer = result_.transfer = first_call.transfer;

    result_.first_call = first_call.duration;
    result_.setup = first_call.setup;
    result_.pageable_round_trip = first_call.pageable_round_trip;
    result_.staged_round_trip = first_call.staged_round_trip;
    result_.peak_memory = first_call.peak_memory;
    result_.output_preview = first_call.output_preview;
    result_.race_check = first_call.race_check;
    record_samples(first_call.samples);
  } catch (const MethodError& error) {
    record_error(error);
  }
  has_started_ = true;
}

std::vector<Milliseconds> BenchmarkRunner::collect_samples(BenchmarkClient& client, const SamplingPlan& plan) {
  try {
    const SampleBatch batch = client.collect_samples(spec_, plan);
    result_.has_cold_caches = plan.flushes_caches;
    record_samples(batch);
    if (can_continue()) return batch.round_trips;
  } catch (const MethodError& error) {
    record_error(error);
  }
  return {};
}

std::optional<LiveSample> BenchmarkRunner::collect_live_sample(BenchmarkClient& client, const LiveSamplePlan& plan,
                                                               const SharedPixels& pixels) {
  try {
    LiveSample sample = client.collect_live_sample(spec_, plan, pixels);
    record_samples(sample.batch);
    if (can_continue()) return sample;
  } catch (const MethodError& error) {
    record_error(error);
  }
  return std::nullopt;
}

void BenchmarkRunner::discard_samples() {
  round_trips_.clear();
  phases_.clear();
  result_.sample_count = 0;
}

void BenchmarkRunner::record_samples(const SampleBatch& batch) {
  result_.error = batch.verification.error;
  if (!batch.verification.is_correct) {
    if (batch.wrong_output_preview) result_.output_preview = batch.wrong_output_preview;
    result_.mismatch_map = batch.mismatch_map;
    return record_error(MethodError(Status::wrong, "{}", batch.verification.summary));
  }
  result_.verification = batch.verification.summary;
  if (batch.round_trips.empty()) return;
  append_and_trim(round_trips_, batch.round_trips, max_sample_count_);
  append_and_trim(phases_, batch.phases, max_sample_count_);
  result_.sample_count = round_trips_.size();
  result_.round_trip = compute_median(round_trips_);
  result_.relative_iqr = compute_relative_iqr(round_trips_);
  result_.phases = compute_median(phases_);
  if (!batch.phases.empty()) {
    result_.uses_device_clock = batch.uses_device_clock;
    result_.kernel_variant = batch.kernel_variant;
  }
  result_.timeline = downsample(round_trips_, max_stored_timeline_length);
  if (result_.transfer == Transfer::pageable) result_.pageable_round_trip = result_.round_trip;
  if (result_.transfer == Transfer::staged) result_.staged_round_trip = result_.round_trip;
}

void BenchmarkRunner::record_error(const MethodError& error) {
  result_.status = error.status();
  result_.reason = error.what();
  result_.verification.clear();
  result_.timeline.clear();
  discard_samples();
}

}  // namespace gpuworth
