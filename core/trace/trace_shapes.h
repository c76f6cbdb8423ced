#pragma once

#include "core/operations/operation_descriptor.h"

/// Shapes that are small enough to simulate, derived from any operation's descriptor.
namespace gpuworth {

/// `shape` itself if it is small, and otherwise a reduction of it that can be traced in about a second.
Shape reduce_to_trace_shape(Shape shape);
/// Throws `InputError` if `shape` is too large to trace at all.
void require_traceable_shape(const Shape& shape);

/// One with a long innermost loop, one with aligned sizes, and the operation's small edge cases.
std::vector<Shape> get_race_check_shapes(const OperationDescriptor& operation, ElementType type);

}  // namespace gpuworth
