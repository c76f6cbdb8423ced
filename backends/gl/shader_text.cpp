#include "backends/gl/shader_text.h"

#include <fmt/core.h>

#include "backends/gpu/launch_config.h"

namespace gpuworth::gl {
namespace {

/// GLES 3.1 has `precise` only as an extension.
const char* get_version_lines(GlApi api) {
  if (api == GlApi::core) return "#version 430 core\n";
  return "#version 310 es\n#ifdef GL_EXT_gpu_shader5\n#extension GL_EXT_gpu_shader5 : enable\n#else\n"
         "#define precise\n#endif\n";
}

void replace_all(std::string& text, std::string_view name, std::string_view replacement) {
  for (size_t index = text.find(name); index != std::string::npos; index = text.find(name, index + replacement.size()))
    text.replace(index, name.size(), replacement);
}

}  // namespace

std::string make_shader_text(const KernelSource& source, GlApi api, bool is_splittable) {
  std::string text = get_version_lines(api) + source.get_full_text();
  if (!is_splittable) return text;
  // GL has no dispatch offset, and names that start with gl_ are reserved, so these cannot be macros.
  replace_all(text, "gl_NumWorkGroups", grid_size_uniform);
  replace_all(text, "gl_WorkGroupID", fmt::format("(gl_WorkGroupID + {})", group_offset_uniform));
  replace_all(text, "gl_GlobalInvocationID",
              fmt::format("(gl_GlobalInvocationID + {} * gl_WorkGroupSize)", group_offset_uniform));
  return text.insert(text.find(gpu::first_glsl_declaration),
                     fmt::format("uniform uvec3 {}, {}; ", group_offset_uniform, grid_size_uniform));
}

}  // namespace gpuworth::gl
