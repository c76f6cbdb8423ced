// An FP32 accumulator is a multiple of its ulp, so adding a term to it rounds that term to a multiple of the ulp. The
// residual depends on the accumulator only through its exponent. The error of a whole family of summation orders
// therefore follows from the terms, without running any of those orders:
//
// 1. Any partial sum that ends at a term is the difference of two prefix sums, which bounds its exponent.
// 2. The term's residual at that ulp is the most that it can lose, alone or as part of a block's sum.
// 3. The residuals of any range of terms total at most the range (maximum - minimum) of their prefix sums. This is
//    linear in K for absorbed or constant terms, and grows with sqrt(K) where residuals are independent.
// 4. Regrouping the terms redraws independent residuals, for which three standard deviations are added.
//
// Doing this in both directions covers all orders that add contiguous ranges: forward, backward, blocked, split-K and
// pairwise. Interleaved accumulators are the same problem on each lane's subsequence.

#include "core/operations/matmul/summation_error.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cfloat>
#include <cmath>
#include <cstdint>
#include <vector>

namespace gpuworth {
namespace {

constexpr size_t max_lane_count = 1024;
constexpr double standard_deviation_factor = 3;

struct AccessPattern {
  size_t lane_count = 1;
  /// The accumulator's magnitude relative to its bound. Residuals can cancel at one ulp and not at a smaller one.
  double accumulator_scale = 1;
};

/// A lane count also covers its multiples, unless the terms' signs repeat with a period that only the multiple has.
constexpr auto access_patterns = [] {
  std::array<AccessPattern, 40> patterns{{{1, 1}, {1, 0.5}, {1, 0.25}, {1, 0.125}}};
  size_t index = 4;
  for (size_t lanes = 2; lanes <= max_lane_count; lanes += lanes < 32 ? 1 : lanes) patterns[index++] = {lanes, 1};
  return patterns;
}();

/// A running sum and the extremes of its prefixes, including the empty one.
struct PrefixSum {
  double value = 0;
  double min = 0;
  double max = 0;

  void add(double term) {
    value += term;
    min = std::min(min, value);
    max = std::max(max, value);
  }
};

struct LaneSums {
  PrefixSum terms;
  PrefixSum residuals;
  double squared_residuals = 0;

  void add(double term, double accumulator_scale) {
    constexpr uint64_t exponent_mask = uint64_t{0x7FF} << 52;
    terms.add(term);
    const double max_accumulator = std::max(terms.value - terms.min, terms.max - terms.value);
    const auto power_of_two = std::bit_cast<double>(std::bit_cast<uint64_t>(max_accumulator) & exponent_mask);
    // The float64 ulp of `offset` equals the accumulator's FP32 ulp.
    const double offset = power_of_two * (0x1.8p29 * accumulator_scale);
    const double residual = ((term + offset) - offset) - term;
    residuals.add(residual);
    squared_residuals += residual * residual;
  }
};

struct ResidualSums {
  double range = 0;
  double variance = 0;
};

ResidualSums sum_residuals(const DotProduct& terms, AccessPattern pattern, bool is_backward) {
  const auto get_term = [&](size_t step) {
    const size_t index = is_backward ? terms.length - 1 - step : step;
    return static_cast<double>(terms.a[index]) * terms.b[index * terms.b_stride];
  };
  // One lane at a time keeps its sums in registers; a few terms at a time keeps the operands in the cache.
  const size_t chunk_size = 64 * pattern.lane_count;
  std::vector<LaneSums> lanes(pattern.lane_count);
  for (size_t begin = 0; begin < terms.length; begin += chunk_size) {
    const size_t end = std::min(terms.length, begin + chunk_size);
    for (size_t lane = 0; lane < lanes.size(); ++lane) {
      LaneSums sums = lanes[lane];
      for (size_t step = begin + lane; step < end; step += lanes.size())
        sums.add(get_term(step), pattern.accumulator_scale);
      lanes[lane] = sums;
    }
  }
  ResidualSums total;
  for (const LaneSums& sums : lanes) {
    total.range += sums.residuals.max - sums.residuals.min;
    total.variance += sums.squared_residuals;
  }
  return total;
}

/// Stops after the forward pass if that already reaches `sufficient_error`.
double estimate_error(const DotProduct& terms, AccessPattern pattern, double sufficient_error) {
  const ResidualSums forward = sum_residuals(terms, pattern, false);
  if (forward.range >= sufficient_error) return forward.range;
  const ResidualSums backward = sum_residuals(terms, pattern, true);
  return forward.range + backward.range + standard_deviation_factor * std::sqrt(forward.variance + backward.variance);
}

}  // namespace

double sum_subnormal_terms(const DotProduct& terms) {
  double sum = 0;
  for (size_t index = 0; index < terms.length; ++index) {
    const double a = std::abs(terms.a[index]);
    const double b = std::abs(terms.b[index * terms.b_stride]);
    if (std::min(a, b) < FLT_MIN) sum += a * b;
  }
  return sum;
}

double estimate_contiguous_error(const DotProduct& terms) { return estimate_error(terms, {}, INFINITY); }

bool SummationErrorModel::can_explain(const DotProduct& terms, double error) {
  for (size_t attempt = 0; attempt < access_patterns.size(); ++attempt) {
    const AccessPattern pattern = access_patterns[pattern_index_];
    if (pattern.lane_count <= terms.length && estimate_error(terms, pattern, error) >= error) return true;
    pattern_index_ = (pattern_index_ + 1) % access_patterns.size();
  }
  return false;
}

}  // namespace gpuworth
