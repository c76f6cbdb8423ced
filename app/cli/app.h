#pragma once

#include "core/backend/backend_registry.h"

namespace gpuworth {

/// All of `main`, with the registry as an argument so that another program can add operations and backends.
int run_app(int argc, char** argv, const BackendRegistry& registry);

}  // namespace gpuworth
