#include "backends/dsl/group_interpreter.h"

#include <algorithm>
#include <cstring>

#include "backends/dsl/instruction_list.h"
#include "core/base/parallel.h"
#include "core/base/units.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backends/dsl/group_interpreter.cpp"
#include <hwy/foreach_target.h>  // Compiles this file again for each instruction set.
// Keep this order.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace gpuworth::portable::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

/// Eight lanes, because a wider vector would span the rows of more work-groups' tiles.
using LaneVector = hn::CappedTag<uint32_t, 8>;
constexpr size_t vector_lane_count = hn::MaxLanes(LaneVector());

/// Which elements the lanes of one vector access.
enum class AccessPattern { none, uniform, consecutive, scattered };

HWY_INLINE AccessPattern classify_access(const uint32_t* indices, const uint32_t* mask) {
  const LaneVector lanes;
  const auto is_inactive = hn::Eq(hn::LoadU(lanes, mask), hn::Zero(lanes));
  if (!hn::AllFalse(lanes, is_inactive))
    return hn::AllTrue(lanes, is_inactive) ? AccessPattern::none : AccessPattern::scattered;
  static constexpr uint32_t lane_numbers[]{0, 1, 2, 3, 4, 5, 6, 7};
  const auto distances = hn::Sub(hn::LoadU(lanes, indices), hn::Set(lanes, indices[0]));
  if (hn::AllTrue(lanes, hn::Eq(distances, hn::LoadU(lanes, lane_numbers)))) return AccessPattern::consecutive;
  return hn::AllTrue(lanes, hn::Eq(distances, hn::Zero(lanes))) ? AccessPattern::uniform : AccessPattern::scattered;
}

/// Copies an `Element` between each active lane of `values` and the address `base + index * stride`.
template <class Element, bool is_load>
void transfer_lanes(uint32_t* values, std::byte* base, size_t stride, const uint32_t* indices, const uint32_t* mask,
                    size_t lane_count) {
  const auto transfer_lane = [=](size_t lane) {
    auto element = static_cast<Element>(values[lane]);
    std::byte* address = base + indices[lane] * stride;
    if constexpr (is_load) {
      std::memcpy(&element, address, sizeof(element));
      values[lane] = element;
    } else {
      std::memcpy(address, &element, sizeof(element));
    }
  };
  for (size_t first = 0; first < lane_count; first += vector_lane_count) {
    const AccessPattern pattern = classify_access(indices + first, mask + first);
    if (pattern == AccessPattern::consecutive && stride == sizeof(uint32_t)) {
      void* memory = base + indices[first] * stride;
      void* registers = values + first;
      std::memcpy(is_load ? registers : memory, is_load ? memory : registers, vector_lane_count * sizeof(uint32_t));
    } else if (pattern == AccessPattern::uniform && is_load) {
      transfer_lane(first);
      hn::StoreU(hn::Set(LaneVector(), values[first]), LaneVector(), values + first);
    } else if (pattern != AccessPattern::none) {
      for (size_t lane = first; lane < first + vector_lane_count; ++lane) {
        if (mask[lane] != 0) transfer_lane(lane);
      }
    }
  }
}

class GroupInterpreter {
 public:
  GroupInterpreter(const Plan& plan, const LaunchGrid& grid, const InstructionList& list)
      : plan_(plan),
        grid_(grid),
        instructions_(list.instructions),
        lane_count_(round_up(grid.group_size.threads(), vector_lane_count)),
        registers_(list.register_count * lane_count_),
        masks_((list.max_block_depth + 1) * lane_count_),
        shared_memory_(plan.get_shared_byte_count()) {
    std::fill_n(masks_.begin(), grid.group_size.threads(), 1);
    size_t shared_offset = 0;
    for (const ArrayInfo& array : plan.get_arrays()) {
      addresses_.push_back(array.is_shared ? shared_memory_.data() + shared_offset
                                           : static_cast<std::byte*>(plan.call().arguments[addresses_.size()].data));
      if (array.is_shared) shared_offset += array.get_padded_size() * array.get_element_size();
    }
  }

  void run_group(uint32_t group_index) {
    group_index_ = group_index;
    std::ranges::fill(shared_memory_, std::byte{0xFF});  // NaN exposes a load of an uninitialized element.
    run_block(0, static_cast<uint32_t>(instructions_.size()), masks_.data());
  }

 private:
  uint32_t* get_lanes(uint32_t register_index) { return &registers_[register_index * lane_count_]; }

  /// Sets `mask[lane]` to `is_active(lane)`, which is 0 or 1, and returns whether any lane is active.
  bool update_mask(uint32_t* mask, auto is_active) const {
    uint32_t any_active = 0;
    for (size_t lane = 0, count = lane_count_; lane < count; ++lane) any_active |= mask[lane] = is_active(lane);
    return any_active != 0;
  }

  /// The mask of a nested block follows `mask` in memory.
  void run_block(uint32_t begin, uint32_t end, uint32_t* mask) {
    uint32_t* nested_mask = mask + lane_count_;
    for (uint32_t index = begin; index < end; ++index) {
      const Step& step = plan_.steps()[index];
      const Instruction& instruction = instructions_[index];
      if (!instruction.is_live) continue;
      const uint32_t* condition = get_lanes(instruction.operands[0]);
      if (step.op == Operator::when) {
        if (update_mask(nested_mask, [=](size_t lane) { return mask[lane] & condition[lane]; }))
          run_block(index + 1, instruction.block_end, nested_mask);
      } else if (step.op == Operator::otherwise) {
        if (update_mask(nested_mask, [=](size_t lane) { return mask[lane] & ~nested_mask[lane]; }))
          run_block(index + 1, instruction.block_end, nested_mask);
      } else if (step.op == Operator::for_loop) {
        std::copy_n(mask, lane_count_, nested_mask);
        step.type == Type::i32 ? run_loop<int32_t>(index, nested_mask) : run_loop<uint32_t>(index, nested_mask);
      } else if (step.op == Operator::break_unless) {
        if (!update_mask(mask, [=](size_t lane) { return mask[lane] & condition[lane]; })) return;
      } else {
        run_instruction(step, instruction, mask);
      }
      if (step.opens_block()) index = instruction.block_end;
    }
  }

  template <class T>
  void run_loop(uint32_t index, uint32_t* mask) {
    const Instruction& instruction = instructions_[index];
    uint32_t* counter = get_lanes(instruction.result);
    const uint32_t* limit = get_lanes(instruction.operands[1]);
    const uint32_t* increment = get_lanes(instruction.operands[2]);
    const bool has_increment = plan_.steps()[index].operands[2] != no_step;
    std::copy_n(get_lanes(instruction.operands[0]), lane_count_, counter);
    const auto is_active = [=](size_t lane) {
      return mask[lane] & static_cast<uint32_t>(static_cast<T>(counter[lane]) < static_cast<T>(limit[lane]));
    };
    while (update_mask(mask, is_active)) {
      run_block(index + 1, instruction.block_end, mask);
      for (size_t lane = 0, count = lane_count_; lane < count; ++lane) {
        const uint32_t distance = std::min(increment[lane], limit[lane] - counter[lane]);
        counter[lane] += has_increment ? distance : 1;
      }
    }
  }

  void run_instruction(const Step& step, const Instruction& instruction, const uint32_t* mask) {
    uint32_t* result = get_lanes(instruction.result);
    uint32_t* a = get_lanes(instruction.operands[0]);
    const uint32_t* b = get_lanes(instruction.operands[1]);
    const uint32_t* c = get_lanes(instruction.operands[2]);
    const size_t lane_count = lane_count_;
    if (step.op == Operator::subscript && plan_.needs_host_bounds_checks()) check_bounds(step, a, mask);
    if (instruction.function != nullptr) {
      // Every operator is defined for all operands, so inactive lanes need no mask.
      instruction.function(result, a, b, c, lane_count);
    } else if (step.op == Operator::builtin && static_cast<Builtin>(step.detail) == Builtin::local_index) {
      for (uint32_t lane = 0; lane < lane_count; ++lane) result[lane] = lane;
    } else if (step.op == Operator::literal || step.op == Operator::builtin || step.op == Operator::scalar) {
      std::fill_n(result, lane_count, get_uniform_value(step));
    } else if (step.op == Operator::assign) {
      for (size_t lane = 0; lane < lane_count; ++lane) a[lane] ^= (a[lane] ^ b[lane]) & (0 - mask[lane]);
    } else if (step.op == Operator::shuffle) {
      for (size_t lane = 0; lane < lane_count; ++lane) result[lane] = a[lane - lane % subgroup_size + b[lane]];
    } else if (step.op == Operator::load || step.op == Operator::store || step.is_atomic()) {
      access_memory(step, instruction, mask);
    }
  }

  [[nodiscard]] uint32_t get_uniform_value(const Step& step) const {
    if (step.op == Operator::literal) return step.detail;
    if (step.op == Operator::scalar) return plan_.call().arguments[step.detail].bits;
    if (static_cast<Builtin>(step.detail) == Builtin::group_index) return group_index_;
    return grid_.group_count.sides.at(step.detail - static_cast<uint32_t>(Builtin::group_count_x));
  }

  void check_bounds(const Step& subscript, const uint32_t* indices, const uint32_t* mask) const {
    const uint32_t array_index = plan_.get_array_index(subscript);
    const auto limit = static_cast<uint32_t>(plan_.get_arrays()[array_index].get_subscript_limit(subscript.detail));
    uint32_t any_outside = 0;
    for (size_t lane = 0; lane < lane_count_; ++lane)
      any_outside |= mask[lane] & static_cast<uint32_t>(indices[lane] >= limit);
    if (any_outside != 0) plan_.throw_if_out_of_bounds(array_index + 1);
  }

  void access_memory(const Step& step, const Instruction& instruction, const uint32_t* mask) {
    const Step& subscript = plan_.steps()[step.operands[0]];
    uint32_t* result = get_lanes(instruction.result);
    uint32_t* values = get_lanes(instruction.operands[1]);
    const uint32_t* indices = get_lanes(instruction.operands[0]);
    std::byte* base = addresses_[plan_.get_array_index(subscript)] + size_t{4} * step.detail;
    const size_t stride = subscript.detail;
    if (step.is_atomic()) {
      const AtomicFunction update = get_atomic_function(step.op, step.type);
      const uint32_t* desired = get_lanes(instruction.operands[2]);
      for (size_t lane = 0, count = lane_count_; lane < count; ++lane) {
        if (mask[lane] != 0) result[lane] = update(base + indices[lane] * stride, values[lane], desired[lane]);
      }
    } else if (step.op == Operator::load) {
      const auto load = stride == 1 ? transfer_lanes<uint8_t, true> : transfer_lanes<uint32_t, true>;
      load(result, base, stride, indices, mask, lane_count_);
    } else {
      const auto store = stride == 1 ? transfer_lanes<uint8_t, false> : transfer_lanes<uint32_t, false>;
      store(values, base, stride, indices, mask, lane_count_);
    }
  }

  const Plan& plan_;
  const LaunchGrid& grid_;
  const std::vector<Instruction>& instructions_;
  size_t lane_count_;  ///< The group's threads, padded to whole vectors with inactive lanes.
  uint32_t group_index_ = 0;
  std::vector<uint32_t> registers_;
  std::vector<uint32_t> masks_;  ///< One for each nesting depth.
  std::vector<std::byte> shared_memory_;
  std::vector<std::byte*> addresses_;  ///< Of the plan's arrays.
};

void interpret_group_range(const Plan& plan, const LaunchGrid& grid, const InstructionList& list, size_t begin,
                           size_t end) {
  GroupInterpreter interpreter(plan, grid, list);
  for (size_t group = begin; group < end; ++group) interpreter.run_group(static_cast<uint32_t>(group));
}

}  // namespace gpuworth::portable::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gpuworth::portable {

HWY_EXPORT(interpret_group_range);

void interpret_groups(const Plan& plan, const LaunchGrid& grid, size_t groups_per_task) {
  const InstructionList list = compile_instructions(plan);
  parallel_ranges(grid.group_count.threads(), groups_per_task, [&](size_t begin, size_t end) {
    HWY_DYNAMIC_DISPATCH(interpret_group_range)(plan, grid, list, begin, end);
  });
}

}  // namespace gpuworth::portable
#endif
