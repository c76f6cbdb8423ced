#pragma once

#include "gpuworth/plugin.h"

namespace gpuworth {

double evaluate_formula(const plugin::Formula& formula, const plugin::Size& size);
/// Clamped to what `require_fits` can refuse: from 0 to one more than `max_operand_size`.
size_t evaluate_length(const plugin::Formula& formula, const plugin::Size& size);

/// `symbol` is 'm', 'n' or 'k'.
inline bool uses_dimension(const plugin::Formula& formula, char symbol) {
  return formula.postfix.find(symbol) != std::string::npos;
}

struct LengthConstraint {
  plugin::Formula formula;
  size_t length;
};

/// Sets each dimension of `size` that a constraint determines. The caller checks that all the constraints hold.
plugin::Size solve_dimensions(std::vector<LengthConstraint> constraints, plugin::Size size);

}  // namespace gpuworth
