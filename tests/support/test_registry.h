#pragma once

#include "backends/registry/builtin_registry.h"
#include "core/operations/add/add.h"
#include "core/operations/flip/flip.h"
#include "core/operations/matmul/matmul.h"

namespace gpuworth {

inline const BackendRegistry& get_test_registry() {
  static const BackendRegistry registry = make_builtin_registry();
  return registry;
}

}  // namespace gpuworth
