#pragma once

#include <algorithm>

#include "backends/cpu/call.h"
#include "core/backend/device.h"
#include "core/backend/guarded.h"
#include "core/base/host_memory.h"
#include "core/operations/operation_descriptor.h"

namespace gpuworth::cpu {

/// A run whose kernel works in ordinary memory, with nothing to move.
class HostRun final : public Run {
 public:
  HostRun(const Shape& shape, Kernel kernel, std::string kernel_variant = {})
      : call_{shape, {}, count_total_bytes(shape)},
        kernel_(std::move(kernel)),
        kernel_variant_(std::move(kernel_variant)) {
    const ArrayDescriptors arrays = describe_arrays(shape);
    for (const ArrayDescriptor& input : arrays.inputs)
      call_.operands.inputs.push_back(memory_.inputs.emplace_back(input.get_byte_count()).bytes());
    for (const ArrayDescriptor& output : arrays.outputs) {
      const HostMemory& guarded = memory_.outputs.emplace_back(with_guards(output.get_byte_count()));
      call_.operands.outputs.push_back(between_guards(guarded.bytes()));
    }
  }

  const Operands& get_host_operands() override { return call_.operands; }
  std::optional<Milliseconds> compute() override {
    kernel_(call_);
    return std::nullopt;
  }
  std::optional<Milliseconds> compute_repeatedly(size_t count) override {
    const std::vector<StateLink>& links = call_.shape.operation->state_links;
    if (links.empty()) return Run::compute_repeatedly(count);
    // The steps write to the two sets of outputs in turn, and the last one to the first set.
    Call call = call_;
    std::vector<std::span<std::byte>> other_outputs = get_spare_outputs();
    if (count % 2 == 0) std::swap(call.operands.outputs, other_outputs);
    for (size_t step = 0; step < count; ++step) {
      kernel_(call);
      for (const StateLink link : links)
        call.operands.inputs[link.input_index] = call.operands.outputs[link.output_index];
      std::swap(call.operands.outputs, other_outputs);
    }
    return std::nullopt;
  }
  std::string get_kernel_variant() override { return kernel_variant_; }
  [[nodiscard]] const Call& get_call() const { return call_; }
  void poison(std::byte pattern) override {
    for (const HostMemory& output : memory_.outputs) parallel_fill(output.bytes(), pattern);
  }
  bool are_guards_intact(std::byte pattern) override {
    return std::ranges::all_of(memory_.outputs,
                               [&](const HostMemory& output) { return guards_equal(output.bytes(), pattern); });
  }

 private:
  /// Allocated at the first call, after the outputs in `memory_`, so that they are poisoned and guarded with them.
  std::vector<std::span<std::byte>> get_spare_outputs() {
    const size_t output_count = call_.operands.outputs.size();
    std::vector<std::span<std::byte>> outputs;
    for (size_t index = 0; index < output_count; ++index) {
      if (memory_.outputs.size() == output_count + index) {
        const std::span<std::byte> guarded = memory_.outputs[index].bytes();
        parallel_copy(guarded, memory_.outputs.emplace_back(guarded.size()).bytes().data());
      }
      outputs.push_back(between_guards(memory_.outputs[output_count + index].bytes()));
    }
    return outputs;
  }

  PerArray<HostMemory> memory_;
  Call call_;
  Kernel kernel_;
  std::string kernel_variant_;
};

}  // namespace gpuworth::cpu
