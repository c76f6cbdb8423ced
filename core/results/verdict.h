#pragma once

#include "core/results/comparison.h"

/// Is the GPU worth it? Verdicts are data that point into their results; verdict_text.h puts them into words.
namespace gpuworth {

struct Verdict {
  Shape shape;
  const Result* fastest_cpu = nullptr;
  const Result* fastest_gpu = nullptr;
  /// The baseline, if `fastest_cpu` is clearly faster than it.
  const Result* slower_baseline = nullptr;
  size_t operation_count = 1;         ///< Per upload, in every result.
  bool has_software_devices = false;  ///< Whether GPU code ran on the processor.

  // The rest is set only if there are both kinds of device.
  std::optional<CpuGpuComparison> comparison{};
  /// If the GPU's best assumes pinned or mapped memory.
  std::optional<CpuGpuComparison> pageable_comparison{};
  double transfer_fraction = 0;  ///< Of the GPU's round trip.
};

Verdict decide_verdict(const ResultSet& result_set);

struct SweepVerdict {
  const Sweep* sweep;
  Verdict at_requested_size;
  std::optional<size_t> break_even_operation_count;  ///< Estimated.
  std::optional<Crossover> nearest_crossover;
};

/// Nothing until the requested size has been measured.
std::optional<SweepVerdict> decide_verdict(const Sweep& sweep);

}  // namespace gpuworth
