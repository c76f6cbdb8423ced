#pragma once

#include "core/backend/backend_descriptor.h"

namespace gpuworth {

/// Methods for add that each go wrong in one way, and `faulty/tuned`, which does not.
BackendDescriptor describe_faulty_backend();

}  // namespace gpuworth
