#pragma once

#include "backends/dsl/recorder.h"

namespace gpuworth::portable {

/// Applies an operator to each of `lane_count` threads. A lane holds the bits of a number, or 0 or 1 for a condition.
/// `result` overlaps no operand.
using LaneFunction = void (*)(uint32_t* result, const uint32_t* a, const uint32_t* b, const uint32_t* c,
                              size_t lane_count);

/// For an operator from `copy` to `subscript`. `operand_type` is the type of the first operand.
LaneFunction get_lane_function(Operator op, Type result_type, Type operand_type);

/// Returns the bits of the element's old value.
using AtomicFunction = uint32_t (*)(void* element, uint32_t operand, uint32_t desired);
AtomicFunction get_atomic_function(Operator op, Type type);

}  // namespace gpuworth::portable
