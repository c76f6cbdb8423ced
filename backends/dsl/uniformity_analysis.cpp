#include <fmt/core.h>

#include <algorithm>

#include "backends/dsl/analysis.h"

namespace gpuworth::portable {
namespace {

/// Marks each value that can differ within a group, and each block that only part of a group may execute.
std::vector<bool> find_divergent_steps(const Steps& steps) {
  std::vector<bool> divergent(steps.size());
  const auto is_divergent = [&](uint32_t index) { return index != no_step && divergent[index]; };
  for (bool has_changed = true; has_changed;) {
    has_changed = false;
    const auto mark_divergent = [&](uint32_t index) {
      has_changed |= !divergent[index];
      divergent[index] = true;
    };
    for (uint32_t index = 0; index < steps.size(); ++index) {
      const Step& step = steps[index];
      const bool is_source =
          step.is_atomic() || step.op == Operator::shuffle ||
          (step.op == Operator::builtin && static_cast<Builtin>(step.detail) == Builtin::local_index);
      const bool follows_divergent_when = step.op == Operator::otherwise && divergent[steps[index - 1].block];
      if (!is_source && !follows_divergent_when && !is_divergent(step.block) &&
          std::ranges::none_of(step.operands, is_divergent))
        continue;
      mark_divergent(index);
      if (step.op == Operator::assign) mark_divergent(step.operands[0]);
      if (step.op == Operator::break_unless) mark_divergent(step.block);
    }
  }
  return divergent;
}

}  // namespace

void require_uniform_barriers(const Call& call, const Steps& steps) {
  const std::vector<bool> divergent = find_divergent_steps(steps);
  for (const Step& step : steps) {
    if (step.op != Operator::barrier && step.op != Operator::shuffle) continue;
    uint32_t outermost = no_step;
    for (uint32_t block = step.block; block != no_step && divergent[block]; block = steps[block].block)
      outermost = block;
    if (outermost == no_step) continue;
    throw Error(fmt::format(
        "{}: a {} is under divergent control flow, in a {} can differ between the threads of a group; every thread "
        "must execute it, so move it out of that block",
        call.name, step.op == Operator::barrier ? "barrier" : "reduction or shuffle",
        steps[outermost].op == Operator::for_loop ? "loop whose iteration count" : "when() whose condition"));
  }
}

}  // namespace gpuworth::portable
