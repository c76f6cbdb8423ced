#pragma once

#include <functional>

#include "core/results/result.h"

/// The comparison that every verdict rests on: the fastest real GPU against the fastest CPU.
namespace gpuworth {

/// Which of a result's times to compare; nothing if the result has no such time.
using TimeSelector = std::function<std::optional<Milliseconds>(const Result&)>;

/// The ranked result on that kind of device with the least time. May be null.
const Result* find_fastest(const ResultSet& result_set, DeviceKind kind,
                           const TimeSelector& select_time = &Result::round_trip);

/// Whether the gap between the times is under 5%, or within the results' noise.
bool is_tie(const Result& one, Milliseconds one_time, const Result& other, Milliseconds other_time);

/// The time for each of `operation_count` runs that share one upload and one download. Past one, it is an estimate.
Milliseconds estimate_amortized_time(const Result& result, size_t operation_count);

enum class Winner { cpu, neither, gpu };

/// Points into the `ResultSet` that it was made from.
struct CpuGpuComparison {
  const Result* gpu;
  const Result* cpu;
  Milliseconds gpu_time;
  Milliseconds cpu_time;
  Winner winner;

  /// The longer time over the shorter.
  [[nodiscard]] double get_ratio() const { return std::max(gpu_time / cpu_time, cpu_time / gpu_time); }
};

/// Nothing unless both kinds of device have a time.
std::optional<CpuGpuComparison> compare_devices(const ResultSet& result_set,
                                                const TimeSelector& select_time = &Result::round_trip);
/// The same with the GPU's data in pageable memory, by the faster of `pageable` and `staged` transfers.
std::optional<CpuGpuComparison> compare_from_pageable_memory(const ResultSet& result_set);

/// Two points of a sweep, by index, that have different winners and only ties between them.
struct Crossover {
  size_t before;
  size_t after;
  Winner winner;  ///< After.
};
std::vector<Crossover> find_crossovers(const Sweep& sweep, const TimeSelector& select_time = &Result::round_trip);

/// The fewest operations on one upload with which the GPU is estimated to win, if any number would do.
std::optional<size_t> find_break_even_operation_count(const ResultSet& result_set);

/// What is measured about that count, for a GPU that does not win with one operation.
struct BreakEvenBounds {
  size_t losing_count = 1;              ///< The most operations, below `winning_count`, with which the GPU did not win.
  std::optional<size_t> winning_count;  ///< The fewest with which it won.
};
BreakEvenBounds find_break_even_bounds(const std::vector<BreakEvenProbe>& probes);

}  // namespace gpuworth
