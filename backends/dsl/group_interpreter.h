#pragma once

#include "backends/dsl/plan.h"

namespace gpuworth::portable {

/// Runs a call that has a `LaunchGrid` on every core. Each step executes for all threads of a group before the next
/// step does, under a mask of the active threads, so a barrier needs no code.
void interpret_groups(const Plan& plan, const LaunchGrid& grid, size_t groups_per_task);

}  // namespace gpuworth::portable
