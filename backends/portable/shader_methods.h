#pragma once

#include "backends/gpu/planners.h"
#include "backends/portable/portable_methods.h"

namespace gpuworth::gpu {

/// Where the OpenCL and GL tables differ.
struct ShaderMethodOptions {
  Dialect dialect;
  Planner plan_flip_tuned = gpu::plan_flip_tuned;
  Planner plan_add_tuned = gpu::plan_add_tuned;
  Planner plan_matmul_tuned = gpu::plan_matmul_tuned;
  VariantLister list_matmul_variants = gpu::list_matmul_variants;
  /// Adds the backend's own matmul methods that come before `coalesced`.
  void (*add_early_matmul_methods)(MethodTable& table) = nullptr;
};

/// Adds the methods that OpenCL and GL both have.
void add_shader_methods(MethodTable& table, const ShaderMethodOptions& options);

}  // namespace gpuworth::gpu
