#pragma once

#include <string>
#include <vector>

#include "backends/gpu/program.h"
#include "core/backend/device.h"

namespace gpuworth::gpu {

struct GroupLimits {
  DeviceKind kind = DeviceKind::gpu;
  size_t max_threads = 0;
  size_t max_shared_bytes = 0;
  size_t max_tile_depth = 16;  ///< The most steps of K that the compiler unrolls without spilling registers.
};

struct KernelConstant {
  const char* name;
  size_t value;
};

/// Which kernel to compile, with which constants, and how to launch it.
struct LaunchConfig {
  std::string kernel_name;  ///< The function, and for our own kernels the file in shaders/ without its extension.
  LaunchGeometry geometry;
  std::vector<KernelConstant> constants{};
  /// At most, over all of a reduction's loops. llvmpipe limits a shader's total.
  size_t loop_iterations_per_k = 100;
};

/// Chooses a launch for a shape on a device.
using Planner = LaunchConfig (*)(const Shape&, const GroupLimits&);
/// A planner that may have a tile size or the like bound to it.
using ShapePlanner = std::function<LaunchConfig(const Shape&, const GroupLimits&)>;
/// The launches that are plausible for a shape. Each must work for any shape that is no larger in any dimension.
using VariantLister = std::vector<ShapePlanner> (*)(const Shape&, const GroupLimits&);

LaunchConfig plan_thread_per_item(std::string kernel_name, size_t item_count, const GroupLimits& limits);

/// The kernel's name and its constants, as in `matmul_tiled TILE=32`.
std::string format_variant_name(const LaunchConfig& config);

/// In a shader's full text, only directives come before this.
constexpr std::string_view first_glsl_declaration = "layout(local_size_x";

/// What comes before a kernel's source: the element type T, GROUP_SIZE, the config's constants and, in GLSL, the
/// group's layout, the prelude and a uniform for each of `scalars`. GLSL's #if takes no unsigned literal, so there each
/// constant is also defined as NAME_INT.
std::string generate_preamble(Dialect dialect, const LaunchConfig& config, ElementType type,
                              const std::vector<Scalar>& scalars);

}  // namespace gpuworth::gpu
