// One step of particles that move and slow down.

#include "backends/cpu/call.h"
#include "core/base/error.h"
#include "core/operations/common.h"
#include "tests/extension/extension.h"

namespace gpuworth::extension {
namespace {

/// A power of two, so that results are exact with or without fused multiply-add.
constexpr float time_step = 0.5F;

void advance_particles(const cpu::Call& call) {
  for (size_t i = 0; i < call.shape.n; ++i) {
    call.get_output<float>(0)[i] = call.get_input<float>(0)[i] + time_step * call.get_input<float>(1)[i];
    call.get_output<float>(1)[i] = time_step * call.get_input<float>(1)[i];
  }
}

VerificationResult verify_step(const Shape& shape, const Operands& operands, Subnormals /*subnormals*/) {
  const auto* positions = data_as<float>(operands.inputs[0]);
  const auto* velocities = data_as<float>(operands.inputs[1]);
  for (size_t i = 0; i < shape.n; ++i) {
    const float expected = positions[i] + time_step * velocities[i];
    const float actual = data_as<float>(operands.outputs[0])[i];
    if (actual != expected) return report_mismatch(shape, i, expected, actual);
    if (data_as<float>(operands.outputs[1])[i] != time_step * velocities[i]) return {false, 0, "a velocity is wrong"};
  }
  return report_all_correct(shape.n, "particle");
}

const OperationDescriptor drift_operation{
    .name = "drift",
    .title = "Drift",
    .result_noun = "step",
    .element_types = {ElementType::f32},
    .size_syntax = "N",
    .size_lengths = {1},
    .dimension_count = 1,
    .default_size = {1000},
    .self_test_size = {77},
    .size_steps = {},
    .make_shape = [](const ProblemSize& size) { return Shape{.n = size[0]}; },
    .make_shape_from_inputs =
        [](std::span<const Extent> extents) {
          if (extents[0] != extents[1] || extents[0] != Extent{1, 1, extents[0].columns})
            throw InputError("drift takes two vectors of one length");
          return Shape{.n = extents[0].columns};
        },
    .get_size = [](const Shape& shape) { return ProblemSize{shape.n}; },
    .describe_arrays =
        [](const Shape& shape) {
          const std::vector<ArrayDescriptor> state{{"Positions", shape.type, shape.get_extent()},
                                                   {"Velocities", shape.type, shape.get_extent()}};
          return ArrayDescriptors{state, state};
        },
    .get_scalars =
        [](const Partition& partition) {
          return std::vector<Scalar>{make_size_scalar("particle_count", partition.shape.n), {"time_step", time_step}};
        },
    .state_links = {{0, 0}, {1, 1}},
    .count_flops = [](const Shape& shape) { return 3.0 * static_cast<double>(shape.n); },
    .verify = verify_step,
};

}  // namespace

void register_drift(BackendRegistry& registry) {
  registry.add_operation(drift_operation);
  registry.add_method("cpu", {&drift_operation, "cpu/loop", MethodRole::baseline, "One particle at a time.", "",
                              cpu::Kernel(advance_particles)});
}

}  // namespace gpuworth::extension
