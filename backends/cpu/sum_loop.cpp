// One core adds the elements in order. For f32, limited by the latency of an addition: each waits for the previous one.

#include "backends/cpu/call.h"

namespace gpuworth::cpu {

void sum_loop(const Call& call) {
  with_number_type(call.shape.type, [&]<class T>(T) {
    const size_t count = call.shape.get_element_count();
    const T* input = call.get_input<T>(0);
    T total = 0;
    for (size_t i = 0; i < count; ++i) total += input[i];
    *call.get_output<T>() = total;
  });
}

}  // namespace gpuworth::cpu
