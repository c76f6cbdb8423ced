#pragma once

#include "core/measurement/transfer_mode_selector.h"

namespace gpuworth {

/// Takes a method through its first call: the runtime estimate, the choice of transfer mode and, for a user's kernel,
/// the operation's edge cases. Throws `MethodError` if a run is estimated to take longer than `timeout`.
StartedInstance start_benchmark(Device& device, const MethodDescriptor& method, const Inputs& inputs, Transfer transfer,
                                Milliseconds timeout, const StageListener& on_stage, size_t operation_count = 1);

/// Simulates a user's kernel of `backend`. A hazard makes `first_call` wrong, even if its output was correct.
void add_race_check(FirstCallResult& first_call, const BackendDescriptor& backend, const MethodDescriptor& method,
                    ElementType type);

}  // namespace gpuworth
