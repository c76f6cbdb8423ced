#pragma once

#include "app/cli/terminal/table.h"
#include "core/results/result.h"

namespace gpuworth {

/// A sweep as `sweep` prints it: one row a size, one column a method, and last of all the verdict.
std::string format_sweep_table(const Sweep& sweep);

/// Each method's round trip at each size, with a star at the requested one.
Table make_sweep_size_table(const Sweep& sweep);
Table make_break_even_table(std::vector<BreakEvenProbe> probes);

}  // namespace gpuworth
