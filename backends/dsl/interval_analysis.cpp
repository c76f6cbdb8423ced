#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "backends/dsl/analysis.h"

namespace gpuworth::portable {
namespace {

Interval make_constant_interval(Type type, uint32_t bits) {
  const double value = type == Type::i32 ? static_cast<double>(static_cast<int32_t>(bits)) : bits;
  return {value, value};
}

Interval get_builtin_interval(Builtin builtin, const Call& call) {
  const auto below = [](size_t count) { return Interval{0, static_cast<double>(std::max<size_t>(count, 1) - 1)}; };
  const auto get_side = [&](const Range& range, Builtin first) {
    return range.sides.at(static_cast<size_t>(builtin) - static_cast<size_t>(first));
  };
  if (call.grid) {
    if (builtin == Builtin::local_index) return below(call.grid->group_size.threads());
    if (builtin == Builtin::group_index) return below(call.grid->group_count.threads());
    return make_constant_interval(Type::u32, get_side(call.grid->group_count, Builtin::group_count_x));
  }
  if (builtin >= Builtin::width) return make_constant_interval(Type::u32, get_side(call.range, Builtin::width));
  return below(builtin == Builtin::index ? call.range.threads() : get_side(call.range, Builtin::x));
}

Interval get_counter_interval(Interval begin, Interval end, Interval step) {
  double last = std::max(begin.low, end.high - 1);
  if (begin.low == begin.high && step.low == step.high && step.low > 1) last -= std::fmod(last - begin.low, step.low);
  return {begin.low, last};
}

std::optional<Interval> intersect(Interval a, Interval b) {
  const Interval result{std::max(a.low, b.low), std::min(a.high, b.high)};
  return result.low <= result.high ? std::optional(result) : std::nullopt;
}

class IntervalAnalysis {
 public:
  IntervalAnalysis(const Call& call, const Steps& steps, const std::vector<ArrayInfo>& arrays)
      : call_(call), steps_(steps), arrays_(arrays) {
    for (const Step& step : steps) {
      if (step.op == Operator::assign) facts_[step.operands[0]].is_assigned = true;
    }
  }

  std::vector<StepFacts> run() && {
    for (uint32_t index = 0; index < steps_.size(); ++index) {
      value_numbers_[index] = find_value_number(index);
      analyze_step(index);
      update_scope(index);
    }
    return std::move(facts_);
  }

 private:
  /// What the conditions of the open blocks imply.
  struct Scope {
    std::map<uint32_t, Interval> constraints;  ///< By value number.
    bool is_unreachable = false;
  };

  /// Bounds the recursion through an unrolled chain of operations.
  static constexpr int max_refinement_depth = 24;
  /// How many operations back a condition reaches. Each can double the work.
  static constexpr int max_propagation_depth = 3;

  /// The first step that always has the same value, so that a condition on `i + 1` applies to a later `i + 1`.
  uint32_t find_value_number(uint32_t index) {
    const Step& step = steps_[index];
    if (facts_[index].is_assigned || step.op >= Operator::subscript) return index;
    std::array<uint32_t, 3> operands = step.operands;
    for (uint32_t& operand : operands) {
      if (operand == no_step) continue;
      if (facts_[operand].is_assigned) return index;
      operand = value_numbers_[operand];
    }
    if (step.op == Operator::copy) return operands[0];
    return expressions_.try_emplace({step.op, step.type, step.detail, operands}, index).first->second;
  }

  /// Before wrapping. Empty if the operands need a guard.
  std::optional<Interval> compute_interval(const Step& step, int depth) {
    std::array<Interval, 3> operands{};
    for (size_t index = 0; index < operands.size(); ++index) {
      if (step.operands.at(index) != no_step) operands.at(index) = get_interval(step.operands.at(index), depth);
    }
    switch (step.op) {
      case Operator::literal:
        return make_constant_interval(step.type, step.detail);
      case Operator::scalar:
        return make_constant_interval(step.type, call_.arguments[step.detail].bits);
      case Operator::builtin:
        return get_builtin_interval(static_cast<Builtin>(step.detail), call_);
      case Operator::load:
        return steps_[step.operands[0]].detail == 1 ? Interval{0, UINT8_MAX} : all_of(step.type);
      case Operator::for_loop:
        return get_counter_interval(operands[0], operands[1], operands[2]);
      default:
        return result_of(step.op, step.type, operands);
    }
  }

  /// The values of an earlier step, given the current scope.
  Interval get_interval(uint32_t index, int depth = 0) {
    const Step& step = steps_[index];
    const auto& constraints = scopes_.back().constraints;
    Interval values = facts_[index].values;
    if (constraints.empty() || facts_[index].is_assigned || step.type == Type::f32) return values;
    if (const auto cached = refined_.find(index); cached != refined_.end()) return cached->second;
    if (step.op >= Operator::copy && step.op < Operator::subscript && depth < max_refinement_depth) {
      const std::optional<Interval> result = compute_interval(step, depth + 1);
      if (result && result->is_within(all_of(step.type))) values = intersect(values, *result).value_or(values);
    }
    if (const auto constraint = constraints.find(value_numbers_[index]); constraint != constraints.end())
      values = intersect(values, constraint->second).value_or(values);
    return refined_[index] = values;
  }

  void analyze_step(uint32_t index) {
    using enum Operator;
    const Step& step = steps_[index];
    StepFacts& facts = facts_[index];
    facts.values = all_of(step.type);
    if (step.type == Type::f32) return;
    const std::optional<Interval> values = compute_interval(step, 0);
    facts.is_safe = values && values->is_within(facts.values);
    if (facts.is_safe && !facts.is_assigned) facts.values = *values;
    if (step.op == add || step.op == subtract || step.op == multiply || step.op == copy || step.op == subscript) {
      facts.has_exact_wide_value = facts.is_safe && std::ranges::all_of(step.operands, [&](uint32_t operand) {
                                     return operand == no_step || facts_[operand].has_exact_wide_value;
                                   });
    }
    if (facts.is_assigned) facts.has_exact_wide_value = false;

    const bool is_unreachable = scopes_.back().is_unreachable;
    if (step.op == subscript) {
      const ArrayInfo& array = arrays_[steps_[step.operands[1]].detail];
      // GLSL rejects a constant index outside a shared array even in unreachable code.
      facts.is_safe = (is_unreachable && !array.is_shared) ||
                      facts.values.is_within({0, static_cast<double>(array.get_subscript_limit(step.detail)) - 1});
    }
    if (step.op == for_loop && step.operands[2] != no_step) {
      const Interval increment = get_interval(step.operands[2]);
      if (increment.low < 1 && !is_unreachable && call_.range.threads() > 0) {
        throw Error(fmt::format("{}: the step of a loop() can be {:.0f}, but must be at least 1; use max(step, 1)",
                                call_.name, increment.low));
      }
      facts.is_safe = facts.values.high + increment.high <= all_of(step.type).high;
    }
  }

  void update_scope(uint32_t index) {
    const Step& step = steps_[index];
    if (step.op < Operator::when) return;
    step.op == Operator::end ? scopes_.pop_back() : scopes_.push_back(scopes_.back());
    refined_.clear();
    if (step.op == Operator::when) assume_condition(step.operands[0], true);
    if (step.op == Operator::otherwise) assume_condition(steps_[steps_[index - 1].block].operands[0], false);
  }

  void assume_condition(uint32_t index, bool is_true) {
    using enum Operator;
    if (facts_[index].is_assigned) return;
    const Step& condition = steps_[index];
    const auto [a, b, unused] = condition.operands;
    if (condition.op == copy || condition.op == opposite) assume_condition(a, is_true == (condition.op == copy));
    if (condition.op == (is_true ? both : either)) {
      assume_condition(a, is_true);
      assume_condition(b, is_true);
    }
    if (condition.op < less || condition.op > not_equal || steps_[a].type == Type::f32) return;
    if (condition.op == (is_true ? equal : not_equal)) {
      assume_order(a, b, 0);
      assume_order(b, a, 0);
    } else if (condition.op < equal) {
      const bool is_ascending = (condition.op <= less_equal) == is_true;
      const bool is_strict = (condition.op == less || condition.op == greater) == is_true;
      assume_order(is_ascending ? a : b, is_ascending ? b : a, is_strict ? 1 : 0);
    }
  }

  /// Assumes `smaller + min_difference <= larger`.
  void assume_order(uint32_t smaller, uint32_t larger, double min_difference) {
    const Interval smaller_values = get_interval(smaller);
    const Interval larger_values = get_interval(larger);
    add_constraint(smaller, {smaller_values.low, larger_values.high - min_difference});
    add_constraint(larger, {smaller_values.low + min_difference, larger_values.high});
  }

  void add_constraint(uint32_t index, Interval bounds, int depth = 0) {
    if (facts_[index].is_assigned) return;
    const std::optional<Interval> values = intersect(get_interval(index), bounds);
    if (values) scopes_.back().constraints[value_numbers_[index]] = *values;
    scopes_.back().is_unreachable |= !values;
    refined_.clear();
    if (values && depth < max_propagation_depth) constrain_operands(index, *values, depth);
  }

  /// Lets `y + 1 < height` bound `y` too, as a stencil's subscripts need. The result must not have wrapped.
  void constrain_operands(uint32_t index, Interval values, int depth) {
    const Step& step = steps_[index];
    const auto [a, b, unused] = step.operands;
    if (step.op == Operator::copy) return add_constraint(a, values, depth);
    if ((step.op != Operator::add && step.op != Operator::subtract) || !facts_[index].is_safe) return;
    const Interval a_values = get_interval(a);
    const Interval b_values = get_interval(b);
    const auto apply = [&](Operator op, Interval x, Interval y) {
      return result_of(op, step.type, {x, y}).value_or(all_of(step.type));
    };
    const bool is_sum = step.op == Operator::add;
    add_constraint(a, apply(is_sum ? Operator::subtract : Operator::add, values, b_values), depth + 1);
    add_constraint(b,
                   is_sum ? apply(Operator::subtract, values, a_values) : apply(Operator::subtract, a_values, values),
                   depth + 1);
  }

  const Call& call_;
  const Steps& steps_;
  const std::vector<ArrayInfo>& arrays_;
  std::vector<StepFacts> facts_ = std::vector<StepFacts>(steps_.size());
  std::vector<uint32_t> value_numbers_ = std::vector<uint32_t>(steps_.size());
  std::map<std::tuple<Operator, Type, uint32_t, std::array<uint32_t, 3>>, uint32_t> expressions_;
  std::vector<Scope> scopes_ = std::vector<Scope>(1);
  std::map<uint32_t, Interval> refined_;  ///< The results of `get_interval` under the current constraints.
};

}  // namespace

std::vector<StepFacts> analyze_intervals(const Call& call, const Steps& steps, const std::vector<ArrayInfo>& arrays) {
  return IntervalAnalysis(call, steps, arrays).run();
}

}  // namespace gpuworth::portable
