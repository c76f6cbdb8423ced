#include "core/measurement/input_animator.h"

#include "core/problem/animation.h"
#include "core/problem/sample_picture.h"

namespace gpuworth {
namespace {

constexpr Seconds pan_cycle_time{7};

}  // namespace

InputAnimator::InputAnimator(const Inputs& inputs, const Operands& operands)
    : shape_(inputs.shape),
      operands_(operands),
      is_generated_(inputs.seed.has_value()),
      pan_offsets_(inputs.sources.size()) {
  if (!inputs.seed || shape_.operation->animate_inputs != nullptr || !shape_.operation->state_links.empty()) return;
  for (size_t index = 0; index < inputs.sources.size(); ++index) {
    const Source& source = inputs.sources[index];
    if (is_pixel(source.type))
      paint_tileable_sample_picture(source.type, source.extent, *inputs.seed, operands.inputs[index]);
  }
}

void InputAnimator::advance_to(Seconds time) {
  const OperationDescriptor& operation = *shape_.operation;
  if (operation.animate_inputs != nullptr) return operation.animate_inputs(shape_, operands_, time);
  if (!operation.state_links.empty()) return;
  const std::vector<ArrayDescriptor> arrays = describe_arrays(shape_).inputs;
  for (size_t index = 0; index < arrays.size(); ++index) {
    const ArrayDescriptor& array = arrays[index];
    // Waves could leave the range of an operation's own generator, and panning cannot.
    if (is_generated_ && !is_pixel(array.type) && operation.generate_input == nullptr) {
      fill_with_waves(array, operands_.inputs[index], index, time);
    } else if (is_generated_ || index + 1 == arrays.size()) {
      const size_t period = get_pan_period(array.extent);
      const auto target = static_cast<size_t>(time / pan_cycle_time * static_cast<double>(period));
      size_t& offset = pan_offsets_[index];
      // However little or much time has passed, the input must differ from the previous one.
      const size_t distance = target > offset && (target - offset) % period != 0 ? target - offset : 1;
      pan_array(array, operands_.inputs[index], distance);
      offset += distance;
    }
  }
}

}  // namespace gpuworth
