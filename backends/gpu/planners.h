#pragma once

#include "backends/gpu/launch_config.h"

/// The launches of the kernels that shaders/opencl and shaders/gl both have, which are line for line alike.
namespace gpuworth::gpu {

LaunchConfig plan_flip_naive(const Shape& shape, const GroupLimits& limits);
LaunchConfig plan_flip_tuned(const Shape& shape, const GroupLimits& limits);
LaunchConfig plan_add_naive(const Shape& shape, const GroupLimits& limits);
LaunchConfig plan_add_tuned(const Shape& shape, const GroupLimits& limits);
LaunchConfig plan_matmul_naive(const Shape& shape, const GroupLimits& limits);
LaunchConfig plan_matmul_coalesced(const Shape& shape, const GroupLimits& limits);
LaunchConfig plan_matmul_tiled(const Shape& shape, const GroupLimits& limits);
LaunchConfig plan_matmul_register_tiled(const Shape& shape, const GroupLimits& limits);
LaunchConfig plan_matmul_tuned(const Shape& shape, const GroupLimits& limits);
/// For a GPU. They include what `plan_matmul_tuned` chooses.
std::vector<ShapePlanner> list_matmul_variants(const Shape& shape, const GroupLimits& limits);

}  // namespace gpuworth::gpu
