#include "app/session/result_store.h"

#include <algorithm>

namespace gpuworth {
namespace {

/// For a row that has not run.
Result make_placeholder_result(const ResultStore::Contents& contents, const MethodConfig& row) {
  Result result{.method = row.method, .transfer = row.transfer};
  const auto list = contents.device_lists.find(get_backend_name(row.method));
  const bool has_no_device = list != contents.device_lists.end() && list->second.devices.empty();
  if (contents.recorded_rows || has_no_device) {
    result.status = Status::unavailable;
    result.reason = contents.recorded_rows ? "not in this recording" : list->second.unavailable_reason;
  }
  return result;
}

std::optional<Result> select_displayed_result(const StoredResult& stored, Page page) {
  // A fault stands, wherever it was seen.
  if (stored.isolated && is_fault(stored.isolated->status)) return stored.isolated;
  if (stored.shows_isolated && (!stored.live || stored.live->status == Status::ok)) return stored.isolated;
  const bool shows_animated = page == Page::live && stored.animated && stored.live && stored.live->status == Status::ok;
  std::optional<Result> result = shows_animated ? stored.animated : stored.live;
  if (result) {
    result->is_live = true;
    result->peak_rates = stored.peak_rates.value_or(PeakRates{});
  }
  return result;
}

/// When every method is shown, its tuned one is enough to say that a backend is missing.
bool is_redundant_row(const MeasurementRequest& request, const BackendRegistry& registry, const Result& result) {
  if (!request.shows_all_methods || result.status != Status::unavailable || !result.device.id.empty()) return false;
  const MethodDescriptor* method = registry.find_method(*request.problem.operation, result.method);
  return (method == nullptr || method->role != MethodRole::tuned) && result.method != request.selected.method;
}

}  // namespace

void ResultStore::Contents::open_problem(ProblemInfo info) {
  problem_info = std::move(info);
  ++problem_open_count;
  results.clear();
  timeline.clear();
  live_frame = nullptr;
}

StoredResult& ResultStore::Contents::get_result(const MethodConfig& config) {
  const auto stored = std::ranges::find(results, config, &StoredResult::config);
  return stored != results.end() ? *stored : results.emplace_back(StoredResult{config});
}

void ResultStore::Contents::add_timeline_point(TimelinePoint point) {
  timeline.push_back(std::move(point));
  if (timeline.size() > max_timeline_length) timeline.pop_front();
  ++total_sample_count;
}

std::shared_ptr<const Snapshot> ResultStore::make_snapshot(const MeasurementRequest& latest_request) const {
  const std::scoped_lock lock(mutex_);
  auto snapshot = std::make_shared<Snapshot>(Snapshot{SessionStatus(contents_)});
  if (!snapshot->has_problem()) return snapshot;
  const MeasurementRequest& request =
      snapshot->shows_problem(latest_request.problem) ? latest_request : *snapshot->accepted_request;
  snapshot->displayed.problem = snapshot->isolated.problem = contents_.problem_info;
  const bool uses_recorded_rows = contents_.recorded_rows && request.methods.empty();
  for (const MethodConfig& row : uses_recorded_rows ? *contents_.recorded_rows : select_rows(request, registry_)) {
    const auto stored = std::ranges::find(contents_.results, row, &StoredResult::config);
    const bool is_stored = stored != contents_.results.end();
    Result result = (is_stored ? select_displayed_result(*stored, request.page) : std::nullopt)
                        .value_or(make_placeholder_result(contents_, row));
    if (is_redundant_row(request, registry_, result)) continue;
    if (is_stored && result.is_ranked()) {
      if (const std::optional<Result>& isolated = stored->isolated) snapshot->isolated.results.push_back(*isolated);
    }
    snapshot->rows.push_back(row);
    snapshot->displayed.results.push_back(std::move(result));
  }
  return snapshot;
}

}  // namespace gpuworth
