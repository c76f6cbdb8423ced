#pragma once

#include "core/backend/device.h"
#include "core/backend/kernel_source.h"

namespace gpuworth::gl {

/// The uvec3 uniforms of a shader whose launch can be split.
constexpr const char* group_offset_uniform = "gpuworth_group_offset";
constexpr const char* grid_size_uniform = "gpuworth_grid_size";

/// The text that the driver compiles. With `is_splittable`, the built-in indices and counts are those of the whole
/// launch, whichever range of its work-groups a dispatch runs.
std::string make_shader_text(const KernelSource& source, GlApi api, bool is_splittable);

}  // namespace gpuworth::gl
