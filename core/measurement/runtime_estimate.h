#pragma once

#include "core/backend/method_descriptor.h"
#include "core/measurement/samples.h"

namespace gpuworth {

struct RuntimeEstimate {
  Milliseconds run_time{};      ///< 0 if the problem is too small to need an estimate.
  Milliseconds compile_time{};  ///< What the estimate's own first run spent, which the real first call then does not.
};

/// Extrapolates from reduced shapes of increasing size, until it is clear on which side of `timeout` a run lies.
RuntimeEstimate estimate_runtime(Device& device, const MethodDescriptor& method, const Shape& shape,
                                 Milliseconds timeout, const StageListener& on_stage);

}  // namespace gpuworth
