#pragma once

#include "core/trace/trace.h"

namespace gpuworth::tracer {

/// One thread's access to one of the trace's arrays, or its arrival at a barrier.
struct MemoryAccess {
  StepKind kind = StepKind::load;
  size_t array = 0;
  int64_t offset = 0;
  size_t size = 0;
  size_t thread = 0;  ///< Its linear index in the work-group.
  const void* instruction = nullptr;
  uint32_t line = 0;
  uint32_t column = 0;
};

}  // namespace gpuworth::tracer
