#pragma once

#include "core/results/result.h"

namespace gpuworth {

/// The next number of operations per upload at which to measure the fastest GPU and CPU methods, or nothing once the
/// break-even count is known closely enough. The search starts at the estimate, which leaves out the cost of launches.
/// `point` has one operation per upload. No count is chosen whose round trip would exceed `max_run_time`.
std::optional<size_t> select_break_even_probe_count(const ResultSet& point, const std::vector<BreakEvenProbe>& probes,
                                                    Milliseconds max_run_time);

/// The CPU method and the GPU method that are estimated to be the fastest with that many operations per upload.
std::vector<MethodConfig> select_break_even_methods(const ResultSet& point, size_t operation_count);

}  // namespace gpuworth
