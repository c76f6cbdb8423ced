// Every core adds vectors into four independent accumulators, so that no addition waits for another. Limited by memory
// bandwidth.

#include <numeric>

#include "backends/cpu/call.h"
#include "backends/cpu/streaming.h"
#include "core/base/parallel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backends/cpu/sum_tuned.cpp"
#include <hwy/foreach_target.h>  // Compiles this file again for each instruction set.
// Keep this order.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace gpuworth::cpu::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

template <class T>
T sum_elements(const T* input, size_t count) {
  const hn::ScalableTag<T> lanes;
  const size_t width = hn::Lanes(lanes);
  std::array sums{hn::Zero(lanes), hn::Zero(lanes), hn::Zero(lanes), hn::Zero(lanes)};
  size_t i = 0;
  for (; i + sums.size() * width <= count; i += sums.size() * width) {
    for (size_t k = 0; k < sums.size(); ++k) sums[k] = hn::Add(sums[k], hn::LoadU(lanes, input + i + k * width));
  }
  const auto total = hn::Add(hn::Add(sums[0], sums[1]), hn::Add(sums[2], sums[3]));
  return hn::GetLane(hn::SumOfLanes(lanes, total)) + std::accumulate(input + i, input + count, T{0});
}

/// `partial_sum` has the problem's element type.
void sum_range(const Call& call, size_t begin, size_t end, void* partial_sum) {
  if (call.shape.type == ElementType::f32) {
    *static_cast<float*>(partial_sum) = sum_elements(call.get_input<float>(0) + begin, end - begin);
  } else {
    *static_cast<uint32_t*>(partial_sum) = sum_elements(call.get_input<uint32_t>(0) + begin, end - begin);
  }
}

}  // namespace gpuworth::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gpuworth::cpu {

HWY_EXPORT(sum_range);

void sum_tuned(const Call& call) {
  const size_t count = call.shape.get_element_count();
  const size_t task_length = bytes_a_task(call.shape) / size_of(call.shape.type);
  with_number_type(call.shape.type, [&]<class T>(T) {
    // One for each task, so that the result does not depend on the number of threads.
    std::vector<T> partial_sums(divide_up(count, task_length));
    parallel_ranges(count, task_length, [&](size_t begin, size_t end) {
      HWY_DYNAMIC_DISPATCH(sum_range)
      (call, begin, end, &partial_sums[begin / task_length]);
    });
    *call.get_output<T>() = std::accumulate(partial_sums.begin(), partial_sums.end(), T{0});
  });
}

}  // namespace gpuworth::cpu
#endif
