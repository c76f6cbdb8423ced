#pragma once

// `cuda/tuned` chooses its kernel by timing, so a test of one kernel has to force it.

#include <string_view>

#include "tests/conformance/subject.h"

namespace gpuworth::conformance {

/// Calls `test` for `cuda/tuned` on every device. Skips the test on other backends.
void for_each_cuda_tuned(const std::function<void(Device&, const MethodDescriptor&)>& test);

/// Which kernels a shape gets depends on the card, and is known only for Hopper with 132 multiprocessors.
bool has_known_routes(const Device& device);

/// The index of the first variant for `shape` whose route contains `route`. If there is none, it returns 0, and
/// fails the test on a card that `has_known_routes`.
size_t find_variant_index(Device& device, const MethodDescriptor& method, const Shape& shape, std::string_view route);

}  // namespace gpuworth::conformance
