#include "backends/plugin/formula.h"

#include <cmath>
#include <ranges>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/problem/array_descriptor.h"

namespace gpuworth {
namespace {

size_t& get_dimension(plugin::Size& size, char symbol) {
  return symbol == 'm' ? size.m : symbol == 'n' ? size.n : symbol == 'k' ? size.k : size.channel_count;
}

double evaluate_operand(std::string_view token, plugin::Size size) {
  if (token == "m" || token == "n" || token == "k" || token == "c")
    return static_cast<double>(get_dimension(size, token.front()));
  // '#' precedes the bits of a double.
  const bool has_prefix = token.starts_with('-') || token.starts_with('#');
  const std::optional<size_t> digits = parse_unsigned(token.substr(has_prefix ? 1 : 0));
  if (!digits) throw InputError("a formula has the invalid token '{}'", token);
  if (token.starts_with('#')) return std::bit_cast<double>(uint64_t{*digits});
  return has_prefix ? -static_cast<double>(*digits) : static_cast<double>(*digits);
}

}  // namespace

double evaluate_formula(const plugin::Formula& formula, const plugin::Size& size) {
  std::vector<double> stack;
  for (const auto characters : std::views::split(formula.postfix, ' ')) {
    const std::string_view token(characters.begin(), characters.end());
    if (stack.size() < 2 || (token != "+" && token != "-" && token != "*" && token != "/")) {
      stack.push_back(evaluate_operand(token, size));
      continue;
    }
    const double right = stack.back();
    stack.pop_back();
    double& left = stack.back();
    if (token == "+") left += right;
    if (token == "-") left -= right;
    if (token == "*") left *= right;
    if (token == "/") left = right == 0 ? 0 : std::floor(left / right);
  }
  return stack.empty() ? 0 : stack.back();
}

size_t evaluate_length(const plugin::Formula& formula, const plugin::Size& size) {
  const double length = evaluate_formula(formula, size);
  return length > 0 ? static_cast<size_t>(std::min(length, static_cast<double>(max_operand_size + 1))) : 0;
}

plugin::Size solve_dimensions(std::vector<LengthConstraint> constraints, plugin::Size size) {
  // The simplest first: `n` has one solution, and `n / 2` has two.
  std::ranges::stable_sort(constraints, {}, [](const LengthConstraint& one) { return one.formula.postfix.size(); });
  std::string unknowns = "mnk";
  for (size_t pass = 0; pass < 3; ++pass) {
    for (const LengthConstraint& constraint : constraints) {
      const auto is_used = [&](char symbol) { return uses_dimension(constraint.formula, symbol); };
      if (std::ranges::count_if(unknowns, is_used) != 1) continue;
      const auto symbol = std::ranges::find_if(unknowns, is_used);
      const auto is_too_small = [&](uint32_t candidate) {
        plugin::Size trial = size;
        get_dimension(trial, *symbol) = candidate;
        return evaluate_length(constraint.formula, trial) < constraint.length;
      };
      const auto candidates = std::views::iota(uint32_t{1}, uint32_t{max_operand_size});
      get_dimension(size, *symbol) = 1 + (std::ranges::partition_point(candidates, is_too_small) - candidates.begin());
      unknowns.erase(symbol);
    }
  }
  return size;
}

}  // namespace gpuworth
