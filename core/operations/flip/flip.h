#pragma once

#include "core/problem/shape.h"

namespace gpuworth {

/// Reverses the order of the m rows of an image that is n pixels wide.
extern const OperationDescriptor flip_operation;

}  // namespace gpuworth
