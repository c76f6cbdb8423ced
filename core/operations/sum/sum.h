#pragma once

#include "core/problem/shape.h"

namespace gpuworth {

/// Adds all elements of a matrix of m rows and n columns. u32 wraps.
extern const OperationDescriptor sum_operation;

}  // namespace gpuworth
