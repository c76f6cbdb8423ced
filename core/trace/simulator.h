#pragma once

#include <functional>

#include "core/trace/simulation.h"

/// Runs Oclgrind, in a process of its own because its LLVM is not the drivers'.
namespace gpuworth {

using SimulationCancellation = std::function<bool()>;

/// What to install, or nothing if the simulator can run.
std::string get_simulator_unavailable_reason();

/// One trace for each recording or, without `counts_requests`, up to the first that has a hazard or an error. Throws
/// `MethodError` if the simulator is missing or fails, and `Cancelled`.
std::vector<KernelTrace> simulate_launches(const SimulationRequest& request,
                                           const SimulationCancellation& is_cancelled = {});

}  // namespace gpuworth
