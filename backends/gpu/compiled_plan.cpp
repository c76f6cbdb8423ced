#include "backends/gpu/compiled_plan.h"

namespace gpuworth::portable {
namespace {

/// Just below the 65,535 iterations after which some versions of llvmpipe end a shader's loops.
constexpr double max_llvmpipe_iterations = 65'000;

size_t unrolling_for_llvmpipe(const Plan& plan) {
  for (size_t unrolled = 1; unrolled <= 64; unrolled *= 2) {
    if (plan.most_turns(unrolled) <= max_llvmpipe_iterations) return unrolled;
  }
  throw MethodError(
      Status::unsupported,
      "its loops may take {} turns, and GL in software ends them early; count from 0, and limit the count with min()",
      format_number(plan.most_turns()));
}

Target target_for(const gpu::GpuDevice& device, const Plan& plan) {
  Target target{device.get_dialect()};
  const std::optional<LaunchGrid>& grid = plan.call().grid;
  target.group_size =
      grid ? grid->group_size.threads() : std::min(target.group_size, device.get_group_limits().max_threads);
  if (plan.most_turns() > max_llvmpipe_iterations && device.truncates_long_loops())
    target.unrolled = unrolling_for_llvmpipe(plan);
  return target;
}

void require_group_size(size_t group_size, size_t max_size) {
  if (group_size > max_size) throw GroupSizeError(group_size, max_size);
}

}  // namespace

GroupSizeError::GroupSizeError(size_t group_size, size_t max_size)
    : MethodError(Status::unsupported, "needs groups of {}, and this device allows {}",
                  format_count(group_size, "thread"), format_count(max_size)),
      max_size_(max_size) {}

CompiledPlan::CompiledPlan(gpu::GpuDevice& device, const Plan& plan, std::string_view preamble)
    : threads_(plan.call().range.threads()), target_(target_for(device, plan)), translation_(translate(plan, target_)) {
  const gpu::GroupLimits limits = device.get_group_limits();
  require_group_size(target_.group_size, limits.max_threads);
  if (translation_.shared_byte_count > limits.max_shared_bytes) {
    throw MethodError(Status::unsupported, "needs {} of shared memory, and this device allows {}",
                      format_count(translation_.shared_byte_count, "byte"), format_count(limits.max_shared_bytes));
  }
  translation_.source.preamble += preamble;
  program_ = device.compile(translation_.source);
  // A kernel that needs many registers has a lower limit than its device.
  if (plan.call().grid) require_group_size(target_.group_size, program_->get_max_group_size());
}

std::function<void()> CompiledPlan::bind(std::vector<gpu::Binding> buffers) const {
  for (gpu::Binding& binding : buffers) binding.number.reset();
  const size_t group_size = std::min(target_.group_size, program_->get_max_group_size());
  return program_->bind({std::move(buffers), translation_.scalars}, {group_size, divide_up(threads_, group_size)});
}

}  // namespace gpuworth::portable
