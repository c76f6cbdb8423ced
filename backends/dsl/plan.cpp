#include "backends/dsl/plan.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "backends/dsl/group_interpreter.h"
#include "core/base/parallel.h"
#include "core/base/units.h"
#include "core/problem/shape.h"

namespace gpuworth::portable {
namespace {

/// Shown as signed, since a very large side was more likely negative.
std::string format_range(const Range& range) {
  const std::vector<int64_t> sides(range.sides.begin(), range.sides.begin() + static_cast<ptrdiff_t>(range.dimensions));
  return fmt::format("{}", fmt::join(sides, "x"));
}

bool has_at_most(const Range& range, size_t max_count) {
  double count = 1;
  for (const size_t side : range.sides) count *= static_cast<double>(side);
  return count <= static_cast<double>(max_count) && std::ranges::max(range.sides) <= max_count;
}

void validate_grid(const LaunchGrid& grid) {
  if (!has_at_most(grid.group_size, max_group_size) || grid.group_size.threads() == 0) {
    throw Error(fmt::format("the group size {} must be from 1 to {} threads", format_range(grid.group_size),
                            format_count(max_group_size)));
  }
  const size_t max_group_count = max_operand_size / grid.group_size.threads();
  if (has_at_most(grid.group_count, max_group_count)) return;
  throw Error(fmt::format("the group count {} must be from 0 to {} for groups of {}", format_range(grid.group_count),
                          format_count(max_group_count), format_count(grid.group_size.threads(), "thread")));
}

void require_possible(const Call& call) {
  if (call.grid) validate_grid(*call.grid);
  if (!has_at_most(call.range, max_operand_size)) {
    throw Error(fmt::format("the range {} must have from 0 to {} threads", format_range(call.range),
                            format_count(max_operand_size)));
  }
  if (!call.argument_names.empty() && call.argument_names.size() != call.arguments.size()) {
    throw Error(fmt::format("{} has {} for {}", call.name, format_count(call.argument_names.size(), "name"),
                            format_count(call.arguments.size(), "argument")));
  }
  for (size_t i = 0; i < call.arguments.size(); ++i) {
    if (call.arguments[i].size <= max_operand_size) continue;
    throw Error(fmt::format("{} has more than {} elements", argument_name(call, i), format_count(max_operand_size)));
  }
}

[[noreturn]] void throw_out_of_bounds(std::string_view array_name, size_t size) {
  throw Error(fmt::format("a subscript is outside {}, which has {}", array_name, format_count(size, "element")));
}

}  // namespace

Plan::Plan(const Call& call) : call_(call) {
  require_possible(call);
  steps_ = record_steps(call);
  collect_arrays();
  call.grid ? validate_group_operations(*call.grid) : drop_unused_axes();
  facts_ = analyze_intervals(call, steps_, arrays_);
  for (size_t index = 0; index < steps_.size(); ++index) {
    if (steps_[index].op != Operator::subscript) continue;
    StepFacts& facts = facts_[index];
    needs_host_bounds_checks_ |= !facts.is_safe || !facts.has_exact_wide_value;
    facts.is_safe |= call.omits_gpu_bounds_checks;
  }
  has_global_barriers_ = has_operator(Operator::barrier) && std::ranges::any_of(arrays_, [](const ArrayInfo& array) {
                           return !array.is_shared && array.role == Role::inout && array.has_plain_access;
                         });
}

/// Also replaces the `detail` of each shared array's step with its index.
void Plan::collect_arrays() {
  for (const Argument& argument : call_.arguments)
    arrays_.push_back(ArrayInfo{argument_name(call_, arrays_.size()), argument.type, argument.role, argument.size});
  for (Step& step : steps_) {
    if (step.op == Operator::shared_array) {
      if (step.detail == 0) throw Error(fmt::format("{}: the shared array {} has length 0", call_.name, step.name));
      arrays_.push_back(ArrayInfo{std::exchange(step.name, {}), step.type, Role::inout, step.detail, true});
      step.detail = static_cast<uint32_t>(arrays_.size() - 1);
    }
    if (step.op == Operator::subscript) arrays_[get_array_index(step)].access_sizes |= step.detail;
    if (step.op == Operator::load || step.op == Operator::store || step.is_atomic()) {
      ArrayInfo& array = arrays_[get_array_index(steps_[step.operands[0]])];
      (step.is_atomic() ? array.has_atomic_access : array.has_plain_access) = true;
    }
  }
}

void Plan::validate_group_operations(const LaunchGrid& grid) const {
  if (get_shared_byte_count() > max_shared_byte_count) {
    throw Error(fmt::format("{}: the shared arrays need {} of shared memory, and the limit is {}", call_.name,
                            format_count(get_shared_byte_count(), "byte"), format_count(max_shared_byte_count)));
  }
  if (grid.group_size.threads() % subgroup_size != 0 && has_operator(Operator::shuffle)) {
    throw Error(fmt::format("{}: a reduction or shuffle needs a group size that is a multiple of {}, not {}",
                            call_.name, subgroup_size, grid.group_size.threads()));
  }
  require_uniform_barriers(call_, steps_);
}

size_t Plan::get_shared_byte_count() const {
  size_t byte_count = 0;
  for (const ArrayInfo& array : arrays_)
    byte_count += array.is_shared ? array.get_padded_size() * array.get_element_size() : 0;
  return byte_count;
}

bool Plan::has_operator(Operator op) const { return std::ranges::contains(steps_, op, &Step::op); }

void Plan::throw_if_out_of_bounds(uint32_t error_word) const {
  if (error_word != 0) throw_out_of_bounds(arrays_.at(error_word - 1).name, arrays_.at(error_word - 1).size);
}

void Plan::drop_unused_axes() {
  const size_t dimensions = call_.range.dimensions;
  for (Step& step : steps_) {
    if (step.op != Operator::builtin) continue;
    const auto builtin = static_cast<Builtin>(step.detail);
    if (builtin == Builtin::index) {
      if (dimensions == 1) step.detail = static_cast<uint32_t>(Builtin::x);
    } else if (step.detail % static_cast<uint32_t>(Builtin::width) >= dimensions) {
      step = {.op = Operator::literal, .type = Type::u32, .detail = builtin >= Builtin::width ? 1U : 0U};
    }
  }
}

uint32_t Plan::origin(uint32_t step) const {
  while (true) {
    const Step& copy = steps_[step];
    const bool copies = copy.op == Operator::copy || (copy.op == Operator::subscript && facts_[step].is_safe);
    if (!copies || !copy.name.empty() || facts_[step].is_assigned || facts_[copy.operands[0]].is_assigned) return step;
    step = copy.operands[0];
  }
}

bool Plan::checks_subscripts() const {
  for (size_t i = 0; i < steps_.size(); ++i) {
    if (steps_[i].op == Operator::subscript && !facts_[i].is_safe) return true;
  }
  return false;
}

bool Plan::overwrites(size_t argument) const {
  const Argument& array = call_.arguments[argument];
  if (array.role != Role::out || array.size != call_.range.threads() || call_.grid) return false;
  const auto own_builtin = static_cast<uint32_t>(call_.range.dimensions == 1 ? Builtin::x : Builtin::index);
  return std::ranges::any_of(steps_, [&](const Step& step) {
    if (step.op != Operator::store || step.block != no_step) return false;
    const Step& subscript = steps_[step.operands[0]];
    const Step& index = steps_[origin(step.operands[0])];
    return get_array_index(subscript) == argument && subscript.detail == arrays_[argument].get_element_size() &&
           index.op == Operator::builtin && index.detail == own_builtin;
  });
}

bool Plan::is_innermost(uint32_t loop) const {
  const auto next = std::find_if(steps_.begin() + loop + 1, steps_.end(), [&](const Step& step) {
    return step.op == Operator::for_loop || (step.op == Operator::end && step.block == loop);
  });
  return next->op == Operator::end;
}

double Plan::most_turns(size_t unrolled) const {
  double turns = 0;
  std::vector<double> entries{1};  // How often each open block is entered.
  for (uint32_t i = 0; i < steps_.size(); ++i) {
    const Step& step = steps_[i];
    if (step.op == Operator::end) entries.pop_back();
    // The exchange loop of a float addition retires about one contending SIMD lane per iteration.
    constexpr double float_atomic_iterations = 32;
    if (step.is_atomic() && step.type == Type::f32) turns += entries.back() * float_atomic_iterations;
    if (!step.opens_block()) continue;
    entries.push_back(entries.back());
    if (step.op != Operator::for_loop) continue;
    const double increment = step.operands[2] == no_step ? 1 : std::max(facts_[step.operands[2]].values.low, 1.0);
    const double bodies = std::floor((facts_[i].values.high - facts_[i].values.low) / increment) + 1;
    entries.back() *= std::ceil(bodies / static_cast<double>(is_innermost(i) ? unrolled : 1)) + 1;  // One to leave.
    turns += entries.back();
  }
  return turns;
}

std::string argument_name(const Call& call, size_t argument) {
  if (!call.argument_names.empty()) return call.argument_names[argument];
  constexpr std::array stems{"in", "out", "inout", "scalar"};
  return fmt::format("{}{}", stems.at(static_cast<size_t>(call.arguments[argument].role)), argument + 1);
}

void detail::throw_stray_subscript(const Call& call, size_t argument) {
  throw_out_of_bounds(argument_name(call, argument), call.arguments[argument].size);
}

void run_on_threads(const Plan& plan) {
  const Call& call = plan.call();
  const size_t threads = call.range.threads();
  // A piece is worth waking a core for, and there are enough of them to even out unequal threads.
  constexpr double steps_a_piece = 1e6;
  const double steps_a_thread = static_cast<double>(plan.steps().size()) * (1 + plan.most_turns());
  const size_t piece =
      std::max(static_cast<size_t>(steps_a_piece / steps_a_thread) + 1, threads / (16 * thread_count()));
  if (call.grid) return interpret_groups(plan, *call.grid, piece / call.grid->group_size.threads() + 1);
  const bool checked = plan.needs_host_bounds_checks();
  parallel_ranges(threads, piece, [&](size_t begin, size_t end) { call.run(call, checked, begin, end); });
}

}  // namespace gpuworth::portable
