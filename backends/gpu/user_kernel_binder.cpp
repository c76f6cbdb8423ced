#include "backends/gpu/user_kernel_binder.h"

#include <algorithm>
#include <bit>
#include <cctype>
#include <iterator>
#include <set>
#include <sstream>

#include "backends/gpu/glsl_directives.h"
#include "core/backend/compiler_log.h"
#include "core/backend/guarded.h"
#include "core/backend/kernel_includes.h"
#include "core/backend/launch_directive.h"
#include "core/base/error.h"

namespace gpuworth::gpu {
namespace {

/// What GL guarantees on every axis, and CUDA on y and z.
constexpr size_t max_groups_per_axis = 65'535;

LaunchGeometry plan_2d_geometry(const LaunchDirective& directive, size_t group_height, Extent extent) {
  if (directive.tile) throw MethodError(Status::failed, "a 2-D group takes no `tile`: remove one of them");
  const size_t items_per_group_row = directive.group_width * directive.items_per_thread.value_or(1);
  const LaunchGeometry geometry{directive.group_width, divide_up(extent.columns, items_per_group_row), group_height,
                                divide_up(extent.rows, group_height), extent.batch};
  if (std::max({geometry.group_count, geometry.group_count_y, geometry.group_count_z}) > max_groups_per_axis) {
    throw MethodError(Status::unsupported, "needs {}x{}x{} groups, and a 2-D launch allows {} on each axis",
                      geometry.group_count, geometry.group_count_y, geometry.group_count_z, max_groups_per_axis);
  }
  return geometry;
}

LaunchGeometry plan_geometry(const LaunchDirective& directive, const Shape& shape) {
  const OperationDescriptor& operation = *shape.operation;
  const Extent extent = operation.get_launch_extent(shape);
  if ((directive.tile || directive.group_height) && !operation.supports_2d_launch) {
    throw MethodError(Status::failed, "{} is given only a count, so it has no tiles and no 2-D groups: use `each`",
                      operation.name);
  }
  if (directive.group_height) return plan_2d_geometry(directive, *directive.group_height, extent);
  if (directive.tile) {
    const auto [rows, columns] = *directive.tile;
    return {directive.group_width, extent.batch * divide_up(extent.rows, rows) * divide_up(extent.columns, columns)};
  }
  const size_t items_per_thread = directive.items_per_thread.value_or(operation.default_items_per_thread);
  return {directive.group_width, divide_up(extent.elements(), items_per_thread * directive.group_width)};
}

/// Whether GLSL calls `length()` on an array that is declared without a size, as only a buffer's can be.
bool reads_buffer_length(const std::string& source) {
  std::string spaced_text;
  for (const char character : blank_comments(source)) {
    const bool is_punctuation = character != '_' && std::ispunct(static_cast<unsigned char>(character)) != 0;
    spaced_text += is_punctuation ? std::string{' ', character, ' '} : std::string{character};
  }
  std::istringstream stream(spaced_text);
  const std::vector<std::string> tokens{std::istream_iterator<std::string>(stream), {}};
  std::set<std::string_view> buffer_arrays;
  for (size_t index = 0; index + 3 < tokens.size(); ++index) {
    const auto is_followed_by = [&](std::array<std::string_view, 3> expected) {
      return std::ranges::equal(std::span(tokens).subspan(index + 1, 3), expected);
    };
    if (is_followed_by({"[", "]", ";"})) buffer_arrays.insert(tokens[index]);
    if (is_followed_by({".", "length", "("}) && buffer_arrays.contains(tokens[index])) return true;
  }
  return false;
}

std::shared_ptr<Program> compile_user_source(GpuDevice& device, const KernelSource& source) {
  try {
    return device.compile(source);
  } catch (const MethodError& error) {
    throw MethodError(error.status(), "{}", normalize_compiler_log(error.what()));
  }
}

void require_group_size(const LaunchGeometry& geometry, size_t max_threads) {
  if (const size_t threads = geometry.group_size * geometry.group_size_y; threads > max_threads)
    throw MethodError(Status::failed, "a group of {} threads is too large: this device allows it {}", threads,
                      max_threads);
}

Launch bind_user_kernel(const std::string& source, GpuDevice& device, Partition partition, const Buffers& buffers) {
  const Shape& shape = partition.shape;
  // Only the problem's own operation is known here, so a directive that now names another is a syntax error.
  LaunchDirective directive = parse_launch_directive(source, {&shape.operation, 1});

  const bool is_glsl = device.get_dialect() == Dialect::glsl;
  // An array's `length()` is its bound size, which must then be exact.
  const bool reads_length = is_glsl && reads_buffer_length(source);
  // GL drops writes beyond what is bound, and we want to see them. OpenCL's partitions must not overlap.
  for (Range& range : partition.byte_ranges.outputs) {
    if (is_glsl && !reads_length)
      range.size = std::min(range.size + guard_bytes, device.get_max_binding_bytes() - partition_alignment);
  }
  Arguments arguments = make_arguments(partition, buffers);
  for (Binding& binding : arguments.buffers) {
    if (reads_length) binding.size_multiple = sizeof(uint32_t);
  }
  LaunchConfig config{std::string(shape.operation->name), {}};
  const auto compile_within = [&](size_t max_threads) {
    if (!directive.has_explicit_group)
      directive.group_width = std::clamp<size_t>(std::bit_floor(max_threads), 1, directive.group_width);
    config.geometry = plan_geometry(directive, shape);
    require_group_size(config.geometry, max_threads);
    KernelSource kernel_source{config.kernel_name, source,
                               generate_preamble(device.get_dialect(), config, shape.type, arguments.scalars)};
    if (is_glsl) relocate_glsl_directives(kernel_source);
    return compile_user_source(device, kernel_source);
  };
  auto program = compile_within(device.get_group_limits().max_threads);
  // A kernel's own limit, known only now, can be below the device's.
  if (program->get_max_group_size() < config.geometry.group_size)
    program = compile_within(program->get_max_group_size());
  require_group_size(config.geometry, program->get_max_group_size());

  const size_t argument_count = arguments.buffers.size() + arguments.scalars.size();
  if (const size_t parameter_count = program->get_parameter_count().value_or(argument_count);
      parameter_count != argument_count) {
    throw MethodError(Status::failed, "{} takes {}, and is given {} and {}", config.kernel_name,
                      format_count(parameter_count, "argument"), format_count(arguments.buffers.size(), "buffer"),
                      format_count(arguments.scalars.size(), "number"));
  }
  return {.enqueue = program->bind(arguments, config.geometry), .reset_state = [program] { program->reset_state(); }};
}

}  // namespace

Binder make_user_kernel_binder(std::string source, SourceMap source_map) {
  return [source = std::move(source), source_map = std::move(source_map)](GpuDevice& device, const Partition& partition,
                                                                          const Buffers& buffers) {
    try {
      return bind_user_kernel(source, device, partition, buffers);
    } catch (const MethodError& error) {
      throw MethodError(error.status(), "{}", locate_diagnostics(error.what(), source_map));
    }
  };
}

}  // namespace gpuworth::gpu
