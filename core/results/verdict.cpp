#include "core/results/verdict.h"

#include <algorithm>
#include <cmath>

namespace gpuworth {

Verdict decide_verdict(const ResultSet& result_set) {
  Verdict verdict{result_set.problem.shape, find_fastest(result_set, DeviceKind::cpu),
                  find_fastest(result_set, DeviceKind::gpu)};
  if (!result_set.results.empty()) verdict.operation_count = result_set.results.front().operation_count;
  if (const Result* cpu = verdict.fastest_cpu) {
    const Result* baseline = find_baseline(result_set.results);
    if (!is_tie(*cpu, cpu->round_trip, *baseline, baseline->round_trip)) verdict.slower_baseline = baseline;
  }
  verdict.has_software_devices = std::ranges::any_of(result_set.results, [](const Result& result) {
    return result.is_ranked() && result.device.kind == DeviceKind::cpu && result.transfer != Transfer::none;
  });
  verdict.comparison = compare_devices(result_set);
  if (!verdict.comparison) return verdict;
  const Result& gpu = *verdict.comparison->gpu;
  if (!uses_pageable_memory(gpu.transfer)) verdict.pageable_comparison = compare_from_pageable_memory(result_set);
  verdict.transfer_fraction = std::clamp(1 - gpu.phases.kernel / gpu.round_trip, 0.0, 1.0);
  return verdict;
}

std::optional<SweepVerdict> decide_verdict(const Sweep& sweep) {
  const ResultSet* requested_point = sweep.find_requested_point();
  if (requested_point == nullptr) return std::nullopt;
  SweepVerdict verdict{&sweep, decide_verdict(*requested_point), find_break_even_operation_count(*requested_point), {}};
  const auto get_distance = [&](const Crossover& crossover) {
    return std::abs(std::log(static_cast<double>(count_total_bytes(sweep.points[crossover.after].problem.shape)) /
                             static_cast<double>(count_total_bytes(sweep.requested_shape))));
  };
  if (const auto crossovers = find_crossovers(sweep); !crossovers.empty())
    verdict.nearest_crossover = std::ranges::min(crossovers, {}, get_distance);
  return verdict;
}

}  // namespace gpuworth
