#pragma once

#include "core/backend/backend_registry.h"

namespace gpuworth {

/// The operations, backends and presets that ship with the program.
BackendRegistry make_builtin_registry();

}  // namespace gpuworth
