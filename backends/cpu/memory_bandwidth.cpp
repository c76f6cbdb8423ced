#include <algorithm>

#include "backends/cpu/host_run.h"
#include "backends/cpu/peak_rates.h"
#include "core/base/system.h"
#include "core/operations/flip/flip.h"

namespace gpuworth::cpu {

void flip_tuned(const Call& call);

double measure_memory_bandwidth() {
  // A flip of long rows is a copy with streaming stores, which the C library's does not always use.
  const size_t bytes = std::clamp(6 * system::last_level_cache_bytes(), 64 * mebibyte, 192 * mebibyte);
  const Shape shape{.operation = &flip_operation, .type = ElementType::rgba8, .m = bytes / mebibyte, .n = mebibyte / 4};
  HostRun run(shape, flip_tuned);
  const Operands& operands = run.get_host_operands();
  parallel_fill(operands.inputs[0], std::byte{1});
  run.poison(std::byte{1});
  Milliseconds best = Milliseconds::max();
  for (const auto start = Clock::now(); Clock::now() - start < Milliseconds(250);) {
    best = std::min({best, time_of([&] { run.compute(); }),
                     time_of([&] { parallel_copy(operands.inputs[0], operands.outputs[0].data()); })});
  }
  return static_cast<double>(count_total_bytes(shape)) / Seconds(best).count();
}

}  // namespace gpuworth::cpu
