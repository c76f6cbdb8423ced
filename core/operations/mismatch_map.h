#pragma once

#include "core/operations/operation_descriptor.h"
#include "core/problem/preview.h"

namespace gpuworth {

/// In a mismatch map, the value of the cell with the element that the verification names.
constexpr float reported_mismatch_value = 2;

/// Where the first output is wrong, with the matrices of a batch one under another. Each cell is the fraction of its
/// elements that are. A large problem is sampled by rows. Null if the operation has no `find_mismatches`.
SharedPreview make_mismatch_map(const Shape& shape, const Operands& operands, Subnormals subnormals,
                                size_t reported_index);

}  // namespace gpuworth
