#pragma once

#include "backends/dsl/dialect.h"
#include "backends/dsl/plan.h"
#include "core/problem/operands.h"

namespace gpuworth::portable {

struct Target {
  Dialect dialect;
  size_t group_size = 256;  ///< Unless the call has a `LaunchGrid`.
  size_t unrolled = 1;      ///< Bodies to a turn of the innermost loops.
};

/// A whole kernel. Its buffers are the call's arrays and then, if the plan checks subscripts, one word
/// in which it leaves the argument of `Plan::throw_if_out_of_bounds`.
struct Translation {
  KernelSource source;
  std::vector<gpuworth::Scalar> scalars;
  size_t shared_byte_count = 0;  ///< Including what emulated shuffles need.
};

Translation translate(const Plan& plan, const Target& target);

}  // namespace gpuworth::portable
