#pragma once

#include "core/results/result.h"
#include "core/runner/measurement_options.h"

namespace gpuworth {

/// Decides when a method has samples enough.
class StoppingCriterion {
 public:
  explicit StoppingCriterion(SamplingBudget budget) : budget_(budget) {}

  /// Counts wall-clock time that was spent on sampling, verification included.
  void add_elapsed_time(Milliseconds time) { elapsed_time_ += time; }

  [[nodiscard]] bool is_finished(const Result& result) const;
  /// From 0 to a little under 1.
  [[nodiscard]] double estimate_progress() const;

 private:
  SamplingBudget budget_;
  Milliseconds elapsed_time_{};
};

}  // namespace gpuworth
