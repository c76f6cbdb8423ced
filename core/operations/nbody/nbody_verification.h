#pragma once

#include "core/operations/operation_descriptor.h"

namespace gpuworth {

/// Recomputes every body's step in float64.
VerificationResult verify_nbody_step(const Shape& shape, const Operands& operands, Subnormals subnormals);
/// Recomputes a sample of the velocities, and covers the others through the total momentum.
VerificationResult verify_animated_nbody_step(const Shape& shape, const Operands& operands, Subnormals subnormals);
void find_nbody_mismatches(const Shape& shape, const Operands& operands, Subnormals subnormals, size_t row,
                           const ColumnListener& on_mismatch);

}  // namespace gpuworth
