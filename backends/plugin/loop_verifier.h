#pragma once

#include "core/base/host_memory.h"
#include "core/operations/operation_descriptor.h"

namespace gpuworth {

/// Compares outputs with those of a plugin's loop, which runs again only when the inputs change.
class LoopVerifier {
 public:
  VerificationResult verify(const Shape& shape, const Operands& operands, Subnormals subnormals);
  /// After `verify` has failed on the same operands. Any thread may call it.
  void find_mismatches(const Shape& shape, const Operands& operands, Subnormals subnormals, size_t row,
                       const ColumnListener& on_mismatch) const;
  void copy_expected_outputs(const Shape& shape, const Operands& operands);

  struct Reference {
    Shape shape;
    size_t input_digest = 0;
    std::vector<HostMemory> memory{};
    std::vector<std::span<std::byte>> outputs{};
    std::vector<double> median_magnitudes{};  ///< Of each output's finite non-zero elements.
  };

 private:
  const Reference& get_reference(const Shape& shape, const Operands& operands);

  Reference reference_;
};

}  // namespace gpuworth
