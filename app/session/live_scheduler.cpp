#include "app/session/live_scheduler.h"

#include <algorithm>

#include "core/base/file.h"
#include "core/results/comparison.h"

namespace gpuworth {
namespace {

using Contents = ResultStore::Contents;

constexpr size_t live_sample_count = 120;
/// How long each row runs before the next, when all do.
constexpr std::chrono::milliseconds live_time_slice{1000};
/// Figures that change more often than this cannot be read.
constexpr std::chrono::milliseconds store_interval{500};

/// The rows that the verdict would name, going by their live times.
std::vector<size_t> find_verdict_rows(const ResultSet& displayed) {
  std::vector<size_t> rows;
  for (const auto& comparison : {compare_devices(displayed), compare_from_pageable_memory(displayed)}) {
    if (!comparison) continue;
    for (const Result* result : {comparison->cpu, comparison->gpu}) {
      const size_t row = result - displayed.results.data();
      if (result->is_live && !std::ranges::contains(rows, row)) rows.push_back(row);
    }
  }
  return rows;
}

}  // namespace

LiveScheduler::LiveScheduler(const BackendRegistry& registry, const LiveOptions& options, ResultStore& store,
                             WorkerPool::CancellationCheck is_cancelled)
    : registry_(registry),
      timeout_(options.timeout),
      store_(store),
      client_(registry, {}, options.runs_in_process, std::move(is_cancelled),
              [&store](Stage stage) { store.update([&](Contents& contents) { contents.activity.stage = stage; }); }),
      presentation_runner_(options.timeout) {}

void LiveScheduler::set_activity(const std::string& method, Stage stage) {
  store_.update([&](Contents& contents) { contents.activity = {method, stage, Clock::now()}; });
}

void LiveScheduler::accept_request(const std::shared_ptr<const MeasurementRequest>& request) {
  set_activity("", Stage::loading);
  if (!presentation_device_settings_) {
    presentation_device_settings_ = request->device_settings;
    for (const UserKernel& kernel : request->kernels) client_.set_user_kernel(kernel);
  }
  const bool has_new_presentation = request->plan.presentation != plan_.presentation;
  if (has_new_presentation && request->plan.presentation) {
    client_.set_device_settings(*presentation_device_settings_);
    presentation_runner_.set_scenes(request->plan.presentation->scenes, client_);
    publish_presentation_results();
  }
  plan_ = request->plan;
  if (has_new_presentation || !plan_.opens_problem) request_ = nullptr;
  if (!plan_.opens_problem) return;

  const std::shared_ptr<const MeasurementRequest> previous = request_;
  client_.set_device_settings(request->device_settings);
  const bool has_new_devices = !previous || previous->device_settings != request->device_settings;
  const SceneMeasurement* measurement = find_scene_measurement(*request, false);
  const ResultSet* presentation_results = measurement != nullptr ? measurement->result_set.get() : nullptr;
  const bool has_new_problem =
      has_new_devices || previous->problem != request->problem || previous->file_open_count != request->file_open_count;
  if (has_new_problem) {
    open_problem(
        presentation_results != nullptr ? presentation_results->problem : client_.describe_problem(request->problem),
        request);
    needs_probing_ = true;
  }
  request_ = request;
  store_.update([&](Contents& contents) { contents.accepted_request = request; });

  if (!has_new_problem && previous->selected != request->selected && previous->methods == request->methods) {
    retry_failed_row(request->selected);
  } else if (presentation_results != nullptr) {
    store_presentation_results(*presentation_results);
  }
  if (has_new_problem || previous->sweep_restart_count != request->sweep_restart_count ||
      select_sweep_rows(*previous, registry_) != select_sweep_rows(*request, registry_))
    sweep_runner_.reset();
  store_sweep();
}

void LiveScheduler::open_problem(ProblemInfo info, const std::shared_ptr<const MeasurementRequest>& request) {
  file_fingerprint_ = stamp_of(request->problem.files);
  row_runners_.clear();
  store_.update([&](Contents& contents) {
    contents.open_problem(std::move(info));
    contents.accepted_request = request;
    contents.sweep = nullptr;
  });
}

/// Selecting a method that crashed, or was too slow to run beside the others, runs it again.
void LiveScheduler::retry_failed_row(const MethodConfig& row) {
  row_runners_.remove_if([&](const RowRunner& one) { return one.row == row && !one.runner.can_continue(); });
  store_.update([&](Contents& contents) {
    StoredResult& stored = contents.get_result(row);
    if (stored.live && stored.live->status != Status::ok) stored.live.reset();
    if (stored.shows_isolated && stored.isolated && !stored.isolated->is_ranked()) stored = {row, stored.live};
  });
}

void LiveScheduler::store_presentation_results(const ResultSet& result_set) {
  store_.update([&](Contents& contents) {
    for (const MethodConfig& row : request_->methods) {
      const Result* result = find_result(result_set, row);
      StoredResult& stored = contents.get_result(row);
      if (result == nullptr || stored.shows_isolated) continue;
      stored.isolated = *result;
      stored.shows_isolated = true;
      // Live runs wait until the talk is measured. Until then, the timeline has the scene's own samples.
      if (presentation_runner_.get_results().progress == 1) continue;
      for (const Milliseconds sample : downsample(result->timeline, max_timeline_length / request_->methods.size()))
        contents.add_timeline_point({row.method, sample});
    }
  });
}

const SceneMeasurement* LiveScheduler::find_scene_measurement(const MeasurementRequest& request, bool is_sweep) const {
  if (request.device_settings != presentation_device_settings_ || request.file_open_count > 0) return nullptr;
  return presentation_runner_.get_results().find_measurement(request.problem, is_sweep,
                                                             select_sweep_rows(request, registry_));
}

const Sweep* LiveScheduler::find_presentation_sweep() const {
  const SceneMeasurement* measurement = find_scene_measurement(*request_, true);
  return measurement != nullptr && request_->sweep_restart_count == 0 ? measurement->sweep.get() : nullptr;
}

void LiveScheduler::store_sweep() {
  const Sweep* sweep = sweep_runner_ ? &sweep_runner_->get_sweep() : find_presentation_sweep();
  const auto copy = sweep != nullptr ? std::make_shared<const Sweep>(*sweep) : nullptr;
  const double progress = sweep_runner_ ? sweep_runner_->estimate_progress() : sweep != nullptr ? 1 : 0;
  store_.update([&](Contents& contents) {
    contents.sweep = copy;
    contents.sweep_progress = progress;
  });
}

void LiveScheduler::run_next_step(const ProgressListener& on_isolated_step) {
  const ProgressListener on_progress = [&](const Progress& next) {
    set_activity(next.method, Stage::preparing);
    on_isolated_step(next);
  };
  if (request_) {
    probe_backends();
    compile_saved_kernels();
  }
  if (measure_presentation(on_progress) || !request_) return;
  if (request_->page == Page::explain) return;  // Tracing would disturb the timings.
  if (request_->page == Page::sweep) return measure_sweep(on_progress);

  const auto snapshot = store_.make_snapshot(*request_);
  if (request_->page == Page::live) {
    const auto row = snapshot->find_row(request_->selected);
    if (row && snapshot->displayed.results[*row].status == Status::ok) run_live_view_row(snapshot->rows[*row]);
    return;
  }
  if (measure_peak_rates(*snapshot, on_progress) || measure_verdict_methods(*snapshot, on_progress)) return;
  if (const auto row = choose_next_row(*snapshot))
    run_row(snapshot->rows[*row], row == snapshot->find_row(request_->selected),
            snapshot->displayed.results[*row].is_pending());
}

void LiveScheduler::probe_backends() {
  if (!needs_probing_) return;
  set_activity("", Stage::probing);
  for (const BackendDescriptor& backend : registry_.get_backends()) {
    const DeviceList& list = client_.list_devices(backend.name);
    store_.update([&](Contents& contents) { contents.device_lists.insert_or_assign(std::string(backend.name), list); });
  }
  const AutoSelection selection = client_.select_auto_method(*request_->problem.operation);
  store_.update([&](Contents& contents) { contents.auto_selection = selection; });
  needs_probing_ = false;
}

void LiveScheduler::compile_saved_kernels() {
  for (const UserKernel& kernel : request_->kernels) {
    if (std::ranges::contains(compiled_kernels_, kernel)) continue;
    set_activity("", Stage::preparing);
    if (const auto errors = client_.find_compile_errors(kernel, request_->problem)) {
      store_.update([&](Contents& contents) { contents.compile_errors[kernel.id] = *errors; });
    } else {
      client_.set_user_kernel(kernel);
      row_runners_.remove_if([&](const RowRunner& one) { return one.row.method == kernel.id; });
      store_.update([&](Contents& contents) {
        std::erase_if(contents.results, [&](const StoredResult& stored) { return stored.config.method == kernel.id; });
        contents.compile_errors.erase(kernel.id);
      });
      sweep_runner_.reset();
      store_sweep();
    }
    std::erase_if(compiled_kernels_, [&](const UserKernel& earlier) { return earlier.id == kernel.id; });
    compiled_kernels_.push_back(kernel);
  }
}

void LiveScheduler::publish_presentation_results(std::optional<size_t> active_index) {
  const auto results = std::make_shared<PresentationResults>(presentation_runner_.get_results());
  results->active_index = active_index;
  store_.update([&](Contents& contents) { contents.presentation_results = results; });
}

bool LiveScheduler::has_pending_rows() const {
  if (!request_) return false;
  if (request_->page == Page::sweep) return find_presentation_sweep() == nullptr;
  return std::ranges::any_of(store_.make_snapshot(*request_)->displayed.results, &Result::is_pending);
}

bool LiveScheduler::measure_presentation(const ProgressListener& on_progress) {
  const auto index = presentation_runner_.find_next_measurement(plan_.scene_index);
  if (!index) return false;
  if (plan_.awaits_scene) {
    const Scene& scene = plan_.presentation->scenes.at(plan_.scene_index);
    const SceneMeasurement* awaited = presentation_runner_.get_results().find_measurement(scene);
    if (awaited == nullptr || awaited->is_finished(scene.methods)) return false;
  } else if (!plan_.measures_other_scenes || has_pending_rows() ||
             (request_ && request_->device_settings != presentation_device_settings_)) {
    return false;
  }
  client_.set_device_settings(presentation_device_settings_.value_or(DeviceSettings{}));
  publish_presentation_results(index);
  try {
    presentation_runner_.run_step(*index, client_, on_progress);
  } catch (const Cancelled&) {
    throw;
  } catch (const std::exception& error) {
    presentation_runner_.set_error(*index, error.what());
  }
  publish_presentation_results(index);
  return true;
}

void LiveScheduler::measure_sweep(const ProgressListener& on_progress) {
  if (!request_->is_sweep_running || find_presentation_sweep() != nullptr) return;
  SweepRunner& runner = sweep_runner_
                            ? *sweep_runner_
                            : sweep_runner_.emplace(request_->problem, select_sweep_rows(*request_, registry_),
                                                    make_sweep_options(timeout_));
  if (runner.get_sweep().is_complete) return;
  runner.measure_next_size(client_, on_progress);
  store_sweep();
}

bool LiveScheduler::measure_peak_rates(const Snapshot& snapshot, const ProgressListener& on_progress) {
  if (request_->page != Page::limits) return false;
  for (size_t index = 0; index < snapshot.rows.size(); ++index) {
    const MethodConfig& row = snapshot.rows[index];
    const Result& result = snapshot.displayed.results[index];
    if (!result.is_ranked() || !result.is_live) continue;
    if (store_.update([&](Contents& contents) { return contents.get_result(row).peak_rates.has_value(); })) continue;
    on_progress({row.method, 0, true});
    const PeakRates rates = get_peak_rates_or_zeros(client_, row.method, snapshot.displayed.problem.shape.type);
    store_.update([&](Contents& contents) { contents.get_result(row).peak_rates = rates; });
    return true;
  }
  return false;
}

bool LiveScheduler::measure_verdict_methods(const Snapshot& snapshot, const ProgressListener& on_progress) {
  if (runs_all_rows() && std::ranges::any_of(snapshot.displayed.results, &Result::is_pending)) return false;
  std::vector<MethodConfig> rows;
  store_.update([&](Contents& contents) {
    for (const size_t index : find_verdict_rows(snapshot.displayed)) {
      if (!contents.get_result(snapshot.rows[index]).isolated) rows.push_back(snapshot.rows[index]);
    }
  });
  if (rows.empty()) return false;
  const MeasurementOptions options{.budget = quick_budget,
                                   .timeouts = selected_method_timeouts.apply_override(timeout_),
                                   .measures_peak_rates = false};
  const ResultSet result_set = measure_methods(client_, request_->problem, rows, options, on_progress);
  client_.throw_if_cancelled();
  store_.update([&](Contents& contents) {
    for (size_t index = 0; index < rows.size(); ++index)
      contents.get_result(rows[index]).isolated = result_set.results[index];
  });
  return true;
}

std::optional<size_t> LiveScheduler::choose_next_row(const Snapshot& snapshot) {
  const std::vector<Result>& results = snapshot.displayed.results;
  const auto selected_row = snapshot.find_row(request_->selected);
  if (!selected_row) return std::nullopt;
  if (!runs_all_rows() || results[*selected_row].is_pending())
    return results[*selected_row].status == Status::ok ? selected_row : std::nullopt;

  // Collect one sample per method before starting round-robin time slices.
  if (const auto pending = std::ranges::find_if(results, &Result::is_pending); pending != results.end())
    return pending - results.begin();
  for (size_t attempt = 0; attempt <= results.size(); ++attempt) {
    const size_t row = round_robin_index_ % results.size();
    const bool would_stall =
        row != *selected_row && results[row].round_trip > interactive_timeouts.apply_override(timeout_).cpu;
    if (Clock::now() < time_slice_end_ && results[row].status == Status::ok && !would_stall) return row;
    ++round_robin_index_;
    time_slice_end_ = Clock::now() + live_time_slice;
  }
  return std::nullopt;
}

std::pair<LiveScheduler::RowRunner&, bool> LiveScheduler::start_row(const MethodConfig& row, bool is_selected) {
  set_activity(row.method, Stage::preparing);
  if (!client_.is_open(request_->problem)) {  // A sweep or a presentation has had the workers.
    ProblemInfo info = client_.describe_problem(request_->problem);
    if (stamp_of(request_->problem.files) != file_fingerprint_) open_problem(std::move(info), request_);
  }
  if (const auto entry = std::ranges::find(row_runners_, row, &RowRunner::row); entry != row_runners_.end())
    return {*entry, false};
  const Timeouts timeouts = is_selected ? selected_method_timeouts : interactive_timeouts;
  BenchmarkRunner runner(request_->problem, row, timeouts.apply_override(timeout_), live_sample_count);
  runner.run_first_call(client_);
  return {row_runners_.emplace_back(row, std::move(runner)), true};
}

void LiveScheduler::run_row(const MethodConfig& row, bool is_selected, bool is_first_sample) {
  const auto [entry, is_new] = start_row(row, is_selected);
  BenchmarkRunner& runner = entry.runner;
  std::vector<Milliseconds> samples;
  if (is_new && runner.get_result().is_ranked()) {
    samples = {runner.get_result().round_trip};
  } else if (runner.can_continue()) {
    samples = runner.collect_samples(client_, {.advances_state = true});
  }
  store_row_results(is_first_sample || samples.empty());
  if (!samples.empty())
    store_.update([&](Contents& contents) { contents.add_timeline_point({row.method, samples.front()}); });
}

void LiveScheduler::run_live_view_row(const MethodConfig& row) {
  RowRunner& entry = start_row(row, true).first;
  if (!entry.runner.can_continue()) return store_row_results(true);
  if (!entry.animated_runner) entry.animated_runner.emplace(entry.runner).discard_samples();
  BenchmarkRunner& runner = *entry.animated_runner;
  const bool is_first_sample = runner.get_result().is_pending();
  const auto [shape, display_size] =
      store_.update([](Contents& contents) { return std::pair(contents.problem_info.shape, contents.display_size); });
  LiveFrame frame = frame_pool_.acquire_frame(row, shape);
  std::optional<LiveSample> sample =
      runner.collect_live_sample(client_, {Clock::now() - animation_start_, display_size}, *frame.buffer);
  if (!sample) entry.runner = runner;  // A failure on these inputs stands in every view.
  store_row_results(is_first_sample || !sample);
  if (!sample) return;
  frame.images = std::move(sample->images);
  store_.update([&](Contents& contents) {
    contents.live_frame = std::make_shared<const LiveFrame>(std::move(frame));
    contents.add_timeline_point({row.method, sample->batch.round_trips.front()});
  });
}

void LiveScheduler::store_row_results(bool is_urgent) {
  if (!is_urgent && Clock::now() < next_store_time_) return;
  next_store_time_ = Clock::now() + store_interval;
  store_.update([&](Contents& contents) {
    for (const RowRunner& one : row_runners_) {
      StoredResult& stored = contents.get_result(one.row);
      stored.live = one.runner.get_result();
      stored.animated = one.animated_runner ? std::optional(one.animated_runner->get_result()) : std::nullopt;
    }
  });
}

}  // namespace gpuworth
