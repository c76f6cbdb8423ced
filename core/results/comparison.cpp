#include "core/results/comparison.h"

#include <algorithm>
#include <utility>

namespace gpuworth {
namespace {

constexpr double min_significant_gap = 0.05;
constexpr size_t max_break_even_operation_count = size_t{1} << 30;

}  // namespace

const Result* find_fastest(const ResultSet& result_set, DeviceKind kind, const TimeSelector& select_time) {
  const Result* fastest = nullptr;
  for (const Result& result : result_set.results) {
    if (!result.is_ranked() || result.device.kind != kind || select_time(result) <= Milliseconds::zero()) continue;
    if (fastest == nullptr || select_time(result) < select_time(*fastest)) fastest = &result;
  }
  return fastest;
}

bool is_tie(const Result& one, Milliseconds one_time, const Result& other, Milliseconds other_time) {
  const double gap = std::max(one_time / other_time, other_time / one_time) - 1;
  return gap < std::max(min_significant_gap, (one.relative_iqr + other.relative_iqr) / 2);
}

Milliseconds estimate_amortized_time(const Result& result, size_t operation_count) {
  if (operation_count == 1) return result.round_trip;
  const Milliseconds kernel = std::min(result.phases.kernel, result.round_trip);
  return kernel / result.operation_count + (result.round_trip - kernel) / operation_count;
}

std::optional<CpuGpuComparison> compare_devices(const ResultSet& result_set, const TimeSelector& select_time) {
  const Result* gpu = find_fastest(result_set, DeviceKind::gpu, select_time);
  const Result* cpu = find_fastest(result_set, DeviceKind::cpu, select_time);
  if (gpu == nullptr || cpu == nullptr) return std::nullopt;
  const Milliseconds gpu_time = select_time(*gpu).value_or(gpu->round_trip);
  const Milliseconds cpu_time = select_time(*cpu).value_or(cpu->round_trip);
  const Winner faster = gpu_time < cpu_time ? Winner::gpu : Winner::cpu;
  return CpuGpuComparison{gpu, cpu, gpu_time, cpu_time,
                          is_tie(*gpu, gpu_time, *cpu, cpu_time) ? Winner::neither : faster};
}

std::optional<CpuGpuComparison> compare_from_pageable_memory(const ResultSet& result_set) {
  return compare_devices(result_set, [](const Result& result) {
    if (result.device.kind != DeviceKind::gpu) return std::optional(result.round_trip);
    const auto& [plain, staged] = std::tie(result.pageable_round_trip, result.staged_round_trip);
    return staged && (!plain || staged < plain) ? staged : plain;
  });
}

std::vector<Crossover> find_crossovers(const Sweep& sweep, const TimeSelector& select_time) {
  std::vector<Crossover> crossovers;
  Winner leader = Winner::neither;
  for (size_t index = 0, last_decided_index = 0; index < sweep.points.size(); ++index) {
    const auto comparison = compare_devices(sweep.points[index], select_time);
    if (!comparison || comparison->winner == Winner::neither) continue;
    if (leader != Winner::neither && leader != comparison->winner)
      crossovers.push_back({last_decided_index, index, comparison->winner});
    leader = comparison->winner;
    last_decided_index = index;
  }
  return crossovers;
}

std::optional<size_t> find_break_even_operation_count(const ResultSet& result_set) {
  const auto does_gpu_win = [&](size_t operation_count) {
    const auto comparison = compare_devices(
        result_set, [&](const Result& result) { return estimate_amortized_time(result, operation_count); });
    return comparison && comparison->winner == Winner::gpu;
  };
  size_t losing_count = 0;
  size_t winning_count = 1;
  for (; !does_gpu_win(winning_count); losing_count = std::exchange(winning_count, 2 * winning_count)) {
    if (winning_count > max_break_even_operation_count) return std::nullopt;
  }
  while (winning_count - losing_count > 1) {
    const size_t middle = (losing_count + winning_count) / 2;
    (does_gpu_win(middle) ? winning_count : losing_count) = middle;
  }
  return winning_count;
}

BreakEvenBounds find_break_even_bounds(const std::vector<BreakEvenProbe>& probes) {
  BreakEvenBounds bounds;
  for (const BreakEvenProbe& probe : probes) {
    if (probe.does_gpu_win)
      bounds.winning_count = std::min(probe.operation_count, bounds.winning_count.value_or(SIZE_MAX));
  }
  for (const BreakEvenProbe& probe : probes) {
    if (probe.operation_count < bounds.winning_count.value_or(SIZE_MAX))
      bounds.losing_count = std::max(bounds.losing_count, probe.operation_count);
  }
  return bounds;
}

}  // namespace gpuworth
