#pragma once

#include <vector>

#include "core/base/units.h"

namespace gpuworth {

/// The parts of a round trip, each timed alone.
struct PhaseTimes {
  Milliseconds upload{};
  Milliseconds kernel{};
  Milliseconds download{};
};

/// Interpolated linearly; 0 for no times.
Milliseconds compute_quantile(std::vector<Milliseconds> times, double fraction);
inline Milliseconds compute_median(const std::vector<Milliseconds>& times) { return compute_quantile(times, 0.5); }
PhaseTimes compute_median(const std::vector<PhaseTimes>& samples);
/// The interquartile range over the median.
double compute_relative_iqr(const std::vector<Milliseconds>& times);

/// At most `max_count` of the items, evenly spaced.
template <class T>
std::vector<T> downsample(const std::vector<T>& items, size_t max_count) {
  if (items.size() <= max_count) return items;
  std::vector<T> kept;
  kept.reserve(max_count);
  for (size_t i = 0; i < max_count; ++i) kept.push_back(items[i * items.size() / max_count]);
  return kept;
}

}  // namespace gpuworth
