#include "core/base/parallel.h"

#include <tbb/global_control.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>
#include <tbb/task_group.h>

#include <algorithm>
#include <atomic>
#include <exception>

#include "core/base/units.h"

namespace gpuworth {

void parallel_ranges(size_t count, size_t step, const RangeBody& body) {
  if (count == 0) return;
  if (count <= step) return body(0, count);
  tbb::parallel_for(size_t{0}, divide_up(count, step),
                    [&](size_t piece) { body(piece * step, std::min(count, (piece + 1) * step)); });
}

void run_with_helpers(size_t helper_count, const std::function<void()>& help, const std::function<void()>& body) {
  if (helper_count == 0) return body();
  std::atomic<bool> is_finished = false;
  std::exception_ptr error;
  tbb::task_group helpers;
  for (size_t index = 0; index < helper_count; ++index) {
    helpers.run([&] {
      while (!is_finished) help();
    });
  }
  try {
    body();
  } catch (...) {
    error = std::current_exception();
  }
  is_finished = true;
  helpers.wait();
  if (error) std::rethrow_exception(error);
}

size_t thread_count() {
  return std::min<size_t>(tbb::this_task_arena::max_concurrency(),
                          tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism));
}

}  // namespace gpuworth
