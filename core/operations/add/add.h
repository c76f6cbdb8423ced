#pragma once

#include "core/problem/shape.h"

namespace gpuworth {

/// The elementwise sum of two arrays of `batch` matrices of m rows by n columns.
extern const OperationDescriptor add_operation;

}  // namespace gpuworth
