#pragma once

#include "core/backend/backend_registry.h"

/// Two operations and a backend that the product's source knows nothing of.
namespace gpuworth::extension {

/// An image in, 256 counts out.
void register_brightness(BackendRegistry& registry);
/// Two matrices in, two out, a float argument, and state that is carried from step to step.
void register_drift(BackendRegistry& registry);

/// The kernel type of the `emulator` backend's methods.
using EmulatorKernel = void (*)(const Shape& shape, const Operands& operands);
BackendDescriptor describe_emulator_backend();

}  // namespace gpuworth::extension
