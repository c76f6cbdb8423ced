#pragma once

#include <cstddef>
#include <functional>

namespace gpuworth {

using RangeBody = std::function<void(size_t begin, size_t end)>;

/// Cuts [0, count) at the multiples of `step` and shares the pieces among the cores. A single piece
/// runs on the caller's thread and wakes no other.
void parallel_ranges(size_t count, size_t step, const RangeBody& body);

/// Runs `body` on the caller's thread. Meanwhile, up to `helper_count` other threads call `help` again and again.
void run_with_helpers(size_t helper_count, const std::function<void()>& help, const std::function<void()>& body);

/// How many threads `parallel_ranges` may use, which `--threads` can lower.
size_t thread_count();

}  // namespace gpuworth
