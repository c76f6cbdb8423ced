#include "core/runner/stopping_criterion.h"

#include <algorithm>
#include <cmath>

namespace gpuworth {
namespace {

/// Times IQR / sqrt(n), this gives the half-width of a median's 95% confidence interval.
constexpr double median_confidence_factor = 1.58;
constexpr double max_relative_half_width = 0.02;
/// For a method too slow for `min_reliable_sample_count` within the budget.
constexpr size_t min_slow_sample_count = 3;
/// How far slow verification may stretch the budget of a method whose runs are quick.
constexpr double max_budget_overrun_factor = 4;
constexpr double max_unfinished_progress = 0.95;

bool is_median_stable(const Result& result) {
  return median_confidence_factor * result.relative_iqr / std::sqrt(static_cast<double>(result.sample_count)) <
         max_relative_half_width;
}

}  // namespace

bool StoppingCriterion::is_finished(const Result& result) const {
  if (result.sample_count == 0) return false;
  const bool is_stable = is_median_stable(result);
  if (!result.has_few_samples()) return elapsed_time_ >= (is_stable ? budget_.min_time : budget_.max_time);
  const Milliseconds time_after_next_run = elapsed_time_ + result.round_trip;
  if (result.round_trip * min_reliable_sample_count < budget_.max_time)
    return time_after_next_run > max_budget_overrun_factor * budget_.max_time;
  return (is_stable && result.sample_count >= min_slow_sample_count && elapsed_time_ >= budget_.min_time) ||
         time_after_next_run > budget_.max_time;
}

double StoppingCriterion::estimate_progress() const {
  return std::min(max_unfinished_progress, elapsed_time_ / budget_.min_time);
}

}  // namespace gpuworth
