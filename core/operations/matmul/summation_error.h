#pragma once

#include <cstddef>

namespace gpuworth {

/// The terms `a[p] * b[p * b_stride]` for p below `length`.
struct DotProduct {
  const float* a = nullptr;
  const float* b = nullptr;
  size_t b_stride = 1;
  size_t length = 0;
};

/// Returns the sum of the magnitudes of the terms that have a subnormal operand.
double sum_subnormal_terms(const DotProduct& terms);

/// Returns the rounding error that FP32 accumulation can reach on `terms`, if every partial sum covers a contiguous
/// range of them.
double estimate_contiguous_error(const DotProduct& terms);

/// Decides whether rounding in some order of FP32 summation can produce a given error.
class SummationErrorModel {
 public:
  /// Costs a pass or two over `terms` if the access pattern that explained the previous error explains this one, and
  /// about 80 passes to return false.
  bool can_explain(const DotProduct& terms, double error);

 private:
  size_t pattern_index_ = 0;
};

}  // namespace gpuworth
