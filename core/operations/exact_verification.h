#pragma once

#include "core/operations/operation_descriptor.h"

/// Verification of an operation whose first output must equal a reference bit for bit.
namespace gpuworth {

/// Writes the expected bytes of the output's `rows` to `expected`, tightly packed.
using RowReference = void (*)(const Shape& shape, const Operands& operands, Range rows, std::span<std::byte> expected);

/// `noun` names one element of the output.
VerificationResult verify_exact_rows(const Shape& shape, const Operands& operands, RowReference reference,
                                     std::string_view noun);
void find_exact_row_mismatches(const Shape& shape, const Operands& operands, RowReference reference, size_t row,
                               const ColumnListener& on_mismatch);

/// An `OperationDescriptor::find_mismatches`.
template <RowReference reference>
void find_exact_mismatches(const Shape& shape, const Operands& operands, Subnormals /*subnormals*/, size_t row,
                           const ColumnListener& on_mismatch) {
  find_exact_row_mismatches(shape, operands, reference, row, on_mismatch);
}

}  // namespace gpuworth
