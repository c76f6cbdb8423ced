#include "core/measurement/runtime_estimate.h"

#include <algorithm>
#include <ranges>

#include "core/measurement/benchmark_instance.h"
#include "core/operations/problem_shape.h"

namespace gpuworth {
namespace {

constexpr double min_work_to_estimate = 3e8;
constexpr double smallest_probe_work = 4e6;
/// A reduced shape that takes this long fills the device and outweighs its latency.
constexpr Milliseconds min_representative_time{100};
/// Maximum factor by which a cache-resident reduced shape underestimates the full runtime.
constexpr double max_underestimate_factor = 30;

double count_work(const Shape& shape) { return count_flops(shape) + static_cast<double>(count_total_bytes(shape)); }

/// About an eighth of the work. The batch shrinks first, so that the method meets matrices of the real size.
Shape reduce_shape(Shape shape) {
  for (int halving = 0; halving < 3; ++halving) {
    size_t& length = shape.batch > 1
                         ? shape.batch
                         : *std::max({&shape.m, &shape.n, &shape.k}, [](auto* x, auto* y) { return *x < *y; });
    length = divide_up(length, 2);
  }
  return shape;
}

struct ProbeTimes {
  Milliseconds first_call;
  Milliseconds kernel;
};

ProbeTimes run_probe(Device& device, const MethodDescriptor& method, const Shape& shape,
                     const StageListener& on_stage) {
  const Inputs inputs = generate_inputs(shape, is_pixel(shape.type) ? Fill::exact : Fill::standard, 1);
  const auto start = Clock::now();
  BenchmarkInstance instance(device, method, inputs, {device.get_transfer_modes().front()}, on_stage);
  instance.time_kernel_unverified();
  const Milliseconds first_call = Clock::now() - start;
  return {first_call, instance.time_kernel_unverified()};
}

}  // namespace

RuntimeEstimate estimate_runtime(Device& device, const MethodDescriptor& method, const Shape& shape,
                                 Milliseconds timeout, const StageListener& on_stage) {
  const bool is_on_cpu = device.get_info().kind == DeviceKind::cpu;
  // On a CPU, work that is linear in the data takes about as long as filling the inputs does.
  if (count_work(shape) < min_work_to_estimate || (is_on_cpu && count_terms_per_output(shape) == 1)) return {};
  std::vector<Shape> reduced_shapes{reduce_shape(shape)};
  while (count_work(reduced_shapes.back()) > smallest_probe_work &&
         reduce_shape(reduced_shapes.back()) != reduced_shapes.back())
    reduced_shapes.push_back(reduce_shape(reduced_shapes.back()));

  RuntimeEstimate estimate;
  for (const Shape& reduced : std::views::reverse(reduced_shapes)) {
    const auto [first_call, kernel] = run_probe(device, method, reduced, on_stage);
    if (&reduced == &reduced_shapes.back()) estimate.compile_time = std::max(first_call - kernel, Milliseconds{});
    estimate.run_time = kernel * (count_work(shape) / count_work(reduced));
    if (estimate.run_time * max_underestimate_factor < timeout) return estimate;
    if (kernel > min_representative_time) break;
  }
  const bool is_near_timeout = estimate.run_time < 2 * timeout && estimate.run_time > 4 * min_representative_time;
  if (is_on_cpu && shape.batch == 1 && shape.m > 1 && is_near_timeout) {
    // A CPU's speed depends on the real strides, so the last probe is some rows at their full length.
    const size_t row_multiple = device.get_transfer_modes().front() == Transfer::none ? 16 : 128;
    const double row_fraction = min_representative_time / estimate.run_time;
    Shape slice = shape;
    slice.m =
        std::min(shape.m, round_up(1 + static_cast<size_t>(static_cast<double>(shape.m) * row_fraction), row_multiple));
    estimate.run_time = run_probe(device, method, slice, on_stage).kernel *
                        (static_cast<double>(shape.m) / static_cast<double>(slice.m));
  }
  return estimate;
}

}  // namespace gpuworth
