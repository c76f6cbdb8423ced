#include "backends/gpu/tuned_binder.h"

#include <algorithm>

#include "core/backend/autotuner.h"

namespace gpuworth::gpu {
namespace {

/// Enough to fill the device, and little enough for a slow one.
Shape make_sample_shape(Shape shape, const GpuDevice& device) {
  if (device.get_info().kind == DeviceKind::cpu) return reduce_for_tuning(shape, 1e8, 32 * mebibyte);
  const size_t max_bytes = (device.shares_host_memory() ? 64 : 256) * mebibyte;
  const auto reduce = [&] { return reduce_for_tuning(shape, 5e9, max_bytes); };
  // Unlike the other dimensions, K does not change how many groups there are, so it is reduced first.
  constexpr size_t min_depth = 512;
  while (shape.k >= min_depth + 4 && reduce() != shape) shape.k = std::max(min_depth, shape.k / 8 * 4) + shape.k % 4;
  return reduce();
}

Buffers allocate_sample_buffers(GpuDevice& device, const Partition& sample) {
  const auto allocate_filled = [&](Range range) {
    const size_t bytes = round_up_to_vectors(range.size);
    std::unique_ptr<Buffer> buffer = device.allocate(Memory::device, bytes);
    device.fill(*buffer, bytes, std::byte{0x3C});
    return buffer;
  };
  Buffers buffers;
  std::ranges::transform(sample.byte_ranges.inputs, std::back_inserter(buffers.inputs), allocate_filled);
  std::ranges::transform(sample.byte_ranges.outputs, std::back_inserter(buffers.outputs), allocate_filled);
  device.wait_for_queue(QueueKind::compute);
  return buffers;
}

std::vector<NamedBinder> list_shader_variants(const GpuDevice& device, const Shape& shape, Planner plan_default,
                                              VariantLister list_variants) {
  const GroupLimits limits = device.get_group_limits();
  std::vector<NamedBinder> variants{
      {format_variant_name(plan_default(shape, limits)), make_shader_binder(plan_default)}};
  for (const ShapePlanner& plan : list_variants(shape, limits)) {
    const std::string name = format_variant_name(plan(shape, limits));
    // The default's own planner might choose something else for the sample.
    if (name == variants.front().name) variants.front().bind = make_shader_binder(plan);
    if (!std::ranges::contains(variants, name, &NamedBinder::name))
      variants.push_back({name, make_shader_binder(plan)});
  }
  return variants;
}

}  // namespace

const Binder& select_binder(GpuDevice& device, const Shape& sample_shape, const std::vector<NamedBinder>& variants) {
  TuningTask task{device.get_info().id, {}, sample_shape, {}, device.get_info().kind == DeviceKind::gpu};
  std::ranges::transform(variants, std::back_inserter(task.variant_names), &NamedBinder::name);
  std::optional<Buffers> buffers;
  task.prepare_variant = [&](size_t index) -> VariantTimer {
    const Partition sample = partition_problem(sample_shape, 1).front();
    const Buffers& allocated = buffers ? *buffers : buffers.emplace(allocate_sample_buffers(device, sample));
    return [&device, launch = variants[index].bind(device, sample, allocated)] {
      return device.measure_time(launch.enqueue);
    };
  };
  return variants[select_variant(device.get_tuning_cache(), task)].bind;
}

Binder make_tuned_binder(Planner plan_default, VariantLister list_variants) {
  return [=](GpuDevice& device, const Partition& partition, const Buffers& buffers) {
    const Shape& shape = partition.shape;
    const DeviceKind kind = device.get_group_limits().kind;
    // On a processor, a small launch costs more than any variant could save.
    if (!device.runs_kernels() || (kind == DeviceKind::cpu && count_flops(shape) < 1e5))
      return make_shader_binder(plan_default)(device, partition, buffers);
    const auto variants = list_shader_variants(device, shape, plan_default, list_variants);
    return select_binder(device, make_sample_shape(shape, device), variants)(device, partition, buffers);
  };
}

}  // namespace gpuworth::gpu
