// The `GpuDevice` members that measure its peak rates.

#include <algorithm>

#include "backends/gpu/gpu_device.h"
#include "backends/gpu/planners.h"
#include "core/operations/flip/flip.h"

namespace gpuworth::gpu {

PeakRates GpuDevice::measure_peak_rates(ElementType type) {
  return {measure_memory_bandwidth(), measure_arithmetic_rate(type), measure_tensor_rate(type)};
}

Binder GpuDevice::get_copy_kernel() const { return make_shader_binder(plan_flip_tuned); }

Seconds GpuDevice::measure_best_time(const std::function<void()>& enqueue) {
  constexpr int run_count = 8;
  Seconds best = Seconds::max();
  for (int run = 0; run < run_count; ++run) best = std::min<Seconds>(best, measure_time(enqueue));
  return best;
}

double GpuDevice::measure_arithmetic_rate(ElementType type) {
  constexpr size_t thread_count = size_t{1} << 20;
  constexpr size_t step_count = 1024;
  constexpr size_t operations_per_step = 16;
  LaunchConfig config = plan_thread_per_item("peak", thread_count, get_group_limits());
  config.constants = {{"STEPS", step_count}};
  const auto sink = allocate(Memory::device, 16);
  const auto enqueue = compile_shader(config, type, {})->bind({{{sink.get(), {0, 16}}}, {}}, config.geometry);
  return thread_count * step_count * operations_per_step / measure_best_time(enqueue).count();
}

double GpuDevice::measure_memory_bandwidth() {
  const size_t bytes = std::clamp(get_free_memory() / 16 / mebibyte, size_t{256}, size_t{1024}) * mebibyte;
  Buffers buffers;
  Buffer& source = *buffers.inputs.emplace_back(allocate(Memory::device, bytes));
  Buffer& destination = *buffers.outputs.emplace_back(allocate(Memory::device, bytes));
  fill(source, bytes, std::byte{0x5A});
  const auto measure_rate = [&](size_t copied_bytes, const std::function<void()>& enqueue) {
    return 2 * static_cast<double>(copied_bytes) / measure_best_time(enqueue).count();
  };
  // Some drivers copy with an engine far slower than memory, so a kernel is tried too.
  const Shape rows{&flip_operation, ElementType::rgba8, std::min<size_t>(224, get_max_binding_bytes() / mebibyte),
                   mebibyte / 4};
  const Launch copy_kernel = get_copy_kernel()(*this, partition_problem(rows, 1).front(), buffers);
  return std::max(measure_rate(bytes, [&] { copy(QueueKind::compute, source, destination, {0, bytes}); }),
                  measure_rate(rows.get_extent_bytes(), copy_kernel.enqueue));
}

}  // namespace gpuworth::gpu
