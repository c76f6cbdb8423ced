#pragma once

#include "core/problem/shape.h"

namespace gpuworth {

/// Turns a matrix of m rows and n columns into one of n rows and m columns, bit for bit.
extern const OperationDescriptor transpose_operation;

}  // namespace gpuworth
