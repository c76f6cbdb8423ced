#pragma once

#include "backends/dsl/lane_functions.h"
#include "backends/dsl/plan.h"

namespace gpuworth::portable {

/// A step with its operands resolved to registers. A register has one lane for each thread of the group.
struct Instruction {
  bool is_live = false;
  uint32_t result = 0;
  std::array<uint32_t, 3> operands{};
  uint32_t block_end = 0;  ///< For a step that opens a block, the index of its `end`.
  LaneFunction function = nullptr;
};

struct InstructionList {
  std::vector<Instruction> instructions;  ///< One for each step.
  uint32_t register_count = 0;
  size_t max_block_depth = 0;
};

/// Reuses registers by linear scan, so that those of an unrolled kernel fit in the cache.
InstructionList compile_instructions(const Plan& plan);

}  // namespace gpuworth::portable
