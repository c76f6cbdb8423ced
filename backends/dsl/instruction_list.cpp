#include "backends/dsl/instruction_list.h"

#include <algorithm>

namespace gpuworth::portable {
namespace {

/// Sets `is_live` and `block_end`, and returns for each step the last step that needs its register.
std::vector<uint32_t> compute_live_ranges(const Plan& plan, std::vector<Instruction>& instructions) {
  const Steps& steps = plan.steps();
  std::vector<uint32_t> last_uses(steps.size());
  for (auto index = static_cast<uint32_t>(steps.size()); index-- > 0;) {
    const Step& step = steps[index];
    Instruction& instruction = instructions[index];
    if (step.op == Operator::end) instructions[step.block].block_end = index;
    instruction.is_live |= step.is_statement() || (step.op == Operator::subscript && plan.needs_host_bounds_checks());
    if (!instruction.is_live) continue;
    const uint32_t end = step.op == Operator::for_loop ? instruction.block_end : index;
    last_uses[index] = std::max(last_uses[index], end);
    for (const uint32_t operand : step.operands) {
      if (operand == no_step) continue;
      const uint32_t definition = plan.origin(operand);
      instructions[definition].is_live = true;
      uint32_t& last_use = last_uses[definition];
      last_use = std::max(last_use, end);
      // A value from outside a loop is used again in the next iteration.
      for (uint32_t block = step.block; block != no_step && block > definition; block = steps[block].block) {
        if (steps[block].op == Operator::for_loop) last_use = std::max(last_use, instructions[block].block_end);
      }
    }
  }
  return last_uses;
}

}  // namespace

InstructionList compile_instructions(const Plan& plan) {
  const Steps& steps = plan.steps();
  InstructionList list{std::vector<Instruction>(steps.size())};
  const std::vector<uint32_t> last_uses = compute_live_ranges(plan, list.instructions);
  std::vector<std::vector<uint32_t>> expiring_registers(steps.size());
  std::vector<uint32_t> free_registers;
  size_t depth = 0;
  for (uint32_t index = 0; index < steps.size(); ++index) {
    const Step& step = steps[index];
    Instruction& instruction = list.instructions[index];
    if (!instruction.is_live) continue;
    if (step.opens_block()) list.max_block_depth = std::max(list.max_block_depth, ++depth);
    if (step.op == Operator::end) --depth;
    std::ranges::transform(step.operands, instruction.operands.begin(), [&](uint32_t operand) {
      return operand == no_step ? 0 : list.instructions[plan.origin(operand)].result;
    });
    if (step.op >= Operator::copy && step.op <= Operator::subscript && plan.origin(index) == index)
      instruction.function = get_lane_function(step.op, step.type, steps[step.operands[0]].type);
    if (free_registers.empty()) free_registers.push_back(list.register_count++);
    instruction.result = free_registers.back();
    free_registers.pop_back();
    expiring_registers[last_uses[index]].push_back(instruction.result);
    free_registers.insert(free_registers.end(), expiring_registers[index].begin(), expiring_registers[index].end());
  }
  return list;
}

}  // namespace gpuworth::portable
