#pragma once

#include <optional>

#include "backends/dsl/recorder.h"

namespace gpuworth::portable {

/// The least and the most that an integer can be. Doubles hold all that fits in 32 bits exactly, and
/// cannot overflow on the rest.
struct Interval {
  double low = 0;
  double high = 0;

  [[nodiscard]] bool is_within(Interval outer) const { return low >= outer.low && high <= outer.high; }
};

Interval all_of(Type type);

/// Where the true result of an operator on integers lies, before any wrapping. Nothing if the operands
/// may be ones on which the dialects differ, such as a zero divisor.
std::optional<Interval> result_of(Operator op, Type type, const std::array<Interval, 3>& operands);

}  // namespace gpuworth::portable
