// Every core adds the widest vectors that it has. A sum too large for the cache is written with
// streaming stores, which cuts the traffic by a quarter. Limited by memory bandwidth.

#include <hwy/cache_control.h>

#include "backends/cpu/call.h"
#include "backends/cpu/streaming.h"
#include "core/base/parallel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backends/cpu/add_tuned.cpp"
#include <hwy/foreach_target.h>  // Compiles this file again for each instruction set.
// Keep this order.
#include <hwy/highway.h>

#include "backends/cpu/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace gpuworth::cpu::HWY_NAMESPACE {

template <class T>
void add_numbers(const Call& call, size_t begin, size_t end) {
  const hn::ScalableTag<T> lanes;
  const T* a = call.get_input<T>(0);
  const T* b = call.get_input<T>(1);
  T* sum = call.get_output<T>();
  const bool streaming = should_bypass_cache(call.total_bytes);
  size_t i = begin;
  for (; i + hn::Lanes(lanes) <= end; i += hn::Lanes(lanes)) {
    store(hn::Add(hn::Load(lanes, a + i), hn::Load(lanes, b + i)), lanes, sum + i, streaming);
  }
  for (; i < end; ++i) sum[i] = a[i] + b[i];
  if (streaming) hwy::FlushStream();
}

void add_range(const Call& call, size_t begin, size_t end) {
  (call.shape.type == ElementType::f32 ? add_numbers<float> : add_numbers<uint32_t>)(call, begin, end);
}

}  // namespace gpuworth::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gpuworth::cpu {

HWY_EXPORT(add_range);

void add_tuned(const Call& call) {
  parallel_ranges(call.shape.get_element_count(), bytes_a_task(call.shape) / size_of(call.shape.type),
                  [&](size_t begin, size_t end) {
                    HWY_DYNAMIC_DISPATCH(add_range)
                    (call, begin, end);
                  });
}

}  // namespace gpuworth::cpu
#endif
