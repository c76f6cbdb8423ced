#include "backends/gpu/launch_config.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/embedded.h"

namespace gpuworth::gpu {
namespace {

constexpr size_t default_group_size = 256;

std::string define_element_types(Dialect dialect, bool is_float) {
  if (dialect == Dialect::cuda) return fmt::format("#define T {}\n", is_float ? "float" : "unsigned");
  if (dialect == Dialect::opencl)
    return fmt::format("#define T {0}\n#define T4 {0}4\n#define T16 {0}16\n", is_float ? "float" : "uint");
  return is_float ? "#define T float\n#define T4 vec4\n" : "#define T uint\n#define T4 uvec4\n";
}

}  // namespace

LaunchConfig plan_thread_per_item(std::string kernel_name, size_t item_count, const GroupLimits& limits) {
  const size_t group_size = std::min(default_group_size, limits.max_threads);
  return {std::move(kernel_name), {group_size, divide_up(item_count, group_size)}};
}

std::string format_variant_name(const LaunchConfig& config) {
  std::string name = config.kernel_name;
  for (const auto& [constant, value] : config.constants) name += fmt::format(" {}={}", constant, value);
  return name;
}

std::string generate_preamble(Dialect dialect, const LaunchConfig& config, ElementType type,
                              const std::vector<Scalar>& scalars) {
  const LaunchGeometry& geometry = config.geometry;
  std::string text = fmt::format("#define GROUP_SIZE {}u\n", geometry.group_size * geometry.group_size_y);
  for (const auto& [name, value] : config.constants) text += fmt::format("#define {} {}u\n", name, value);
  text += define_element_types(dialect, type == ElementType::f32);
  if (dialect != Dialect::glsl) return text;

  for (const auto& [name, value] : config.constants) text += fmt::format("#define {}_INT {}\n", name, value);
  text += fmt::format("{} = {}, local_size_y = {}) in;\n", first_glsl_declaration, geometry.group_size,
                      geometry.group_size_y);
  for (const Scalar& scalar : scalars)
    text += fmt::format("uniform {} {};\n", std::array{"uint", "int", "float"}.at(scalar.value.index()), scalar.name);
  return text.append(embedded_file("shaders/gl/prelude.glsl"));
}

}  // namespace gpuworth::gpu
