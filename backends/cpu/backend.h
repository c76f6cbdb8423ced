#pragma once

#include "core/backend/backend_descriptor.h"

namespace gpuworth::cpu {

BackendDescriptor describe_backend();
std::vector<MethodDescriptor> describe_methods();

}  // namespace gpuworth::cpu
