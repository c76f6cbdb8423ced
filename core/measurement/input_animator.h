#pragma once

#include "core/operations/operation_descriptor.h"
#include "core/problem/inputs.h"

namespace gpuworth {

/// Changes a run's inputs in place, before each result of the Live view. The first rule that applies is used:
///
/// 1. The operation's `animate_inputs`.
/// 2. An operation with `state_links` is left alone, since its outputs become its inputs.
/// 3. Generated matrices become waves, and generated images pan.
/// 4. The last input file pans, so that the method still works on the user's values.
class InputAnimator {
 public:
  /// `operands` must hold `inputs`, and outlive this.
  InputAnimator(const Inputs& inputs, const Operands& operands);

  void advance_to(Seconds time);

 private:
  Shape shape_;
  const Operands& operands_;
  bool is_generated_;
  std::vector<size_t> pan_offsets_;  ///< For each input, in elements.
};

}  // namespace gpuworth
