#include "backends/dsl/expression.h"

#include <fmt/core.h>

#include <map>

namespace gpuworth::portable {
namespace {

using enum Operator;

struct Sign {
  std::string_view text;
  Binding binding;
};

const std::map<Operator, Sign> signs{{negate, {"-", Binding::unary}},
                                     {bit_not, {"~", Binding::unary}},
                                     {opposite, {"!", Binding::unary}},
                                     {multiply, {"*", Binding::product}},
                                     {divide, {"/", Binding::product}},
                                     {remainder, {"%", Binding::product}},
                                     {add, {"+", Binding::sum}},
                                     {subtract, {"-", Binding::sum}},
                                     {bit_and, {"&", Binding::bits}},
                                     {bit_or, {"|", Binding::bits}},
                                     {bit_xor, {"^", Binding::bits}},
                                     {shift_left, {"<<", Binding::bits}},
                                     {shift_right, {">>", Binding::bits}},
                                     {less, {"<", Binding::comparison}},
                                     {less_equal, {"<=", Binding::comparison}},
                                     {greater, {">", Binding::comparison}},
                                     {greater_equal, {">=", Binding::comparison}},
                                     {equal, {"==", Binding::comparison}},
                                     {not_equal, {"!=", Binding::comparison}},
                                     {both, {"&&", Binding::logic}},
                                     {either, {"||", Binding::logic}}};

std::string bracketed_unless(bool is_clear, const Expression& inner) {
  return is_clear ? inner.text : "(" + inner.text + ")";
}

std::string operand_of(Operator op, const Expression& inner, bool is_left) {
  const Binding outer = signs.at(op).binding;
  const bool is_arithmetic = inner.binding <= Binding::sum;
  const bool continues = is_left && inner.binding == outer && outer != Binding::comparison;
  return bracketed_unless(inner.binding <= Binding::unary || (continues && (is_arithmetic || inner.op == op)) ||
                              (is_arithmetic && inner.binding < outer && outer != Binding::bits) ||
                              (inner.binding == Binding::comparison && outer == Binding::logic),
                          inner);
}

}  // namespace

std::string_view infix_sign(Operator op) {
  const auto found = signs.find(op);
  return found == signs.end() || found->second.binding == Binding::unary ? "" : found->second.text;
}

Expression combine(Operator op, std::span<const Expression> operands) {
  if (op == choose) {
    const auto part = [&](size_t i) { return bracketed_unless(operands[i].binding < Binding::choice, operands[i]); };
    return {fmt::format("{} ? {} : {}", part(0), part(1), part(2)), Binding::choice, op};
  }
  const auto [sign, binding] = signs.at(op);
  if (binding == Binding::unary)
    return {std::string(sign) + bracketed_unless(operands[0].binding == Binding::atom, operands[0]), binding, op};
  return {fmt::format("{} {} {}", operand_of(op, operands[0], true), sign, operand_of(op, operands[1], false)), binding,
          op};
}

Expression call_of(std::string_view function, std::span<const Expression> operands) {
  std::string list;
  for (const Expression& operand : operands) list += (list.empty() ? "" : ", ") + operand.text;
  // In OpenCL, a cast is called in the same way but binds like a sign.
  return {fmt::format("{}({})", function, list), function.starts_with('(') ? Binding::unary : Binding::atom};
}

}  // namespace gpuworth::portable
