#pragma once

#include "core/backend/launch_recording.h"
#include "core/trace/trace.h"

/// What passes between the program and its Oclgrind plugin, in tracer/. The plugin reads a `SimulationRequest` from
/// standard input, and writes an array with a `KernelTrace` for each recording. Both are in CBOR.
namespace gpuworth {

constexpr int simulation_result_descriptor = 3;

struct SimulationRequest {
  std::vector<LaunchRecording> recordings;
  bool is_optimized = true;
  /// If not, only hazards are reported, and a simulation stops after the first work-group that has one.
  bool counts_requests = true;
  size_t max_instruction_count = 0;  ///< For each recording. Past it, the trace is incomplete.
};

}  // namespace gpuworth
