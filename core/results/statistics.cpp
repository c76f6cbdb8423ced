#include "core/results/statistics.h"

#include <algorithm>

namespace gpuworth {

Milliseconds compute_quantile(std::vector<Milliseconds> times, double fraction) {
  if (times.empty()) return {};
  std::ranges::sort(times);
  const double position = fraction * static_cast<double>(times.size() - 1);
  const auto below = static_cast<size_t>(position);
  const size_t above = std::min(below + 1, times.size() - 1);
  return times[below] + (times[above] - times[below]) * (position - static_cast<double>(below));
}

PhaseTimes compute_median(const std::vector<PhaseTimes>& samples) {
  const auto compute_phase_median = [&](Milliseconds PhaseTimes::* phase) {
    std::vector<Milliseconds> times(samples.size());
    std::ranges::transform(samples, times.begin(), phase);
    return compute_median(times);
  };
  return {compute_phase_median(&PhaseTimes::upload), compute_phase_median(&PhaseTimes::kernel),
          compute_phase_median(&PhaseTimes::download)};
}

double compute_relative_iqr(const std::vector<Milliseconds>& times) {
  return (compute_quantile(times, 0.75) - compute_quantile(times, 0.25)) / compute_median(times);
}

}  // namespace gpuworth
