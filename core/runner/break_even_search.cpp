#include "core/runner/break_even_search.h"

#include <algorithm>

#include "core/results/comparison.h"

namespace gpuworth {
namespace {

constexpr size_t max_break_even_probe_count = 8;
/// Checks an estimate that the GPU never wins: back-to-back kernels can be faster than one alone.
constexpr size_t operation_count_without_estimate = 64;
constexpr size_t operation_count_growth_factor = 4;
/// The search ends when the losing count is at least this fraction of the winning one.
constexpr double min_losing_to_winning_ratio = 0.8;

const Result* find_fastest_amortized(const ResultSet& point, DeviceKind kind, size_t operation_count) {
  return find_fastest(point, kind,
                      [&](const Result& result) { return estimate_amortized_time(result, operation_count); });
}

}  // namespace

std::optional<size_t> select_break_even_probe_count(const ResultSet& point, const std::vector<BreakEvenProbe>& probes,
                                                    Milliseconds max_run_time) {
  const auto comparison = compare_devices(point);
  if (!comparison || comparison->winner == Winner::gpu || probes.size() >= max_break_even_probe_count)
    return std::nullopt;
  const std::optional<size_t> estimate = find_break_even_operation_count(point);
  const auto [losing_count, winning_count] = find_break_even_bounds(probes);
  size_t count = 0;
  if (winning_count) {
    const auto just_below = static_cast<size_t>(min_losing_to_winning_ratio * static_cast<double>(*winning_count));
    if (losing_count >= just_below) return std::nullopt;
    // An estimate that wins is usually close, so the count just below it is likely to end the search.
    count = probes.size() == 1 && estimate ? just_below : (losing_count + *winning_count) / 2;
  } else if (probes.empty()) {
    count = estimate.value_or(operation_count_without_estimate);
  } else if (estimate) {
    count = (probes.size() == 1 ? 2 : operation_count_growth_factor) * losing_count;
  }
  if (count <= losing_count || count > max_operation_count) return std::nullopt;
  for (const DeviceKind kind : {DeviceKind::cpu, DeviceKind::gpu}) {
    if (estimate_amortized_time(*find_fastest_amortized(point, kind, count), count) * count > max_run_time)
      return std::nullopt;
  }
  return count;
}

std::vector<MethodConfig> select_break_even_methods(const ResultSet& point, size_t operation_count) {
  std::vector<MethodConfig> configs;
  for (const DeviceKind kind : {DeviceKind::cpu, DeviceKind::gpu})
    configs.push_back({find_fastest_amortized(point, kind, operation_count)->method});
  return configs;
}

}  // namespace gpuworth
