// One core adds one pair of numbers at a time, or as many as the compiler sees fit. Limited by the
// memory bandwidth that one core can draw.

#include "backends/cpu/call.h"

namespace gpuworth::cpu {

void add_loop(const Call& call) {
  const size_t count = call.shape.get_element_count();
  with_number_type(call.shape.type, [&]<class T>(T) {
    const T* a = call.get_input<T>(0);
    const T* b = call.get_input<T>(1);
    T* sum = call.get_output<T>();
    for (size_t i = 0; i < count; ++i) sum[i] = a[i] + b[i];
  });
}

}  // namespace gpuworth::cpu
