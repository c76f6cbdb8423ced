#include "core/results/result.h"

#include <algorithm>

namespace gpuworth {

Milliseconds get_time(const Result& result, Metric metric) {
  if (metric == Metric::round_trip) return result.round_trip;
  return metric == Metric::kernel ? result.phases.kernel : result.first_call;
}

std::vector<MethodConfig> get_method_configs(const ResultSet& result_set) {
  std::vector<MethodConfig> configs;
  for (const Result& result : result_set.results) {
    const bool is_only_row = std::ranges::count(result_set.results, result.method, &Result::method) == 1;
    configs.push_back({result.method, is_only_row ? Transfer::automatic : result.transfer});
  }
  return configs;
}

const Result* find_result(const ResultSet& result_set, const MethodConfig& config) {
  const Result* best = nullptr;
  for (const Result& result : result_set.results) {
    const bool matches_transfer = config.transfer == Transfer::automatic || result.transfer == config.transfer ||
                                  result.transfer == Transfer::none;
    if (result.method != config.method || !matches_transfer) continue;
    if (is_fault(result.status)) return &result;
    if (best == nullptr || (result.is_ranked() && (!best->is_ranked() || result.round_trip < best->round_trip)))
      best = &result;
  }
  return best;
}

const Result* find_baseline(const std::vector<Result>& results, Metric metric) {
  const Result* slowest = nullptr;
  for (const Result& result : results) {
    if (!result.is_ranked()) continue;
    if (result.role == MethodRole::baseline) return &result;
    if (slowest == nullptr || get_time(result, metric) > get_time(*slowest, metric)) slowest = &result;
  }
  return slowest;
}

const ResultSet* Sweep::find_requested_point() const {
  const auto found =
      std::ranges::find_if(points, [&](const ResultSet& point) { return point.problem.shape == requested_shape; });
  return found == points.end() ? nullptr : &*found;
}

std::vector<const ResultSet*> Report::get_all_result_sets() const {
  std::vector<const ResultSet*> all;
  const auto append = [&](const std::vector<ResultSet>& sets) {
    for (const ResultSet& result_set : sets) all.push_back(&result_set);
  };
  append(result_sets);
  for (const Sweep& sweep : sweeps) append(sweep.points);
  return all;
}

}  // namespace gpuworth
