#pragma once

#include <span>
#include <string>

#include "backends/dsl/recorder.h"

/// Expressions with the brackets that C needs, those that help a reader, and no others.
namespace gpuworth::portable {

enum class Binding { atom, unary, product, sum, bits, comparison, logic, choice };

struct Expression {
  std::string text;
  Binding binding = Binding::atom;
  Operator op = Operator::literal;  ///< The outermost.
};

/// "+" for `add`. Empty unless the operator stands between two operands.
std::string_view infix_sign(Operator op);

/// For an operator that C writes with signs.
Expression combine(Operator op, std::span<const Expression> operands);
Expression call_of(std::string_view function, std::span<const Expression> operands);

}  // namespace gpuworth::portable
