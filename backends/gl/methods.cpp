#include <algorithm>
#include <bit>

#include "backends/gl/backend.h"
#include "backends/portable/shader_methods.h"
#include "core/operations/matmul/matmul.h"

namespace gpuworth::gl {
namespace {

constexpr size_t cpu_group_size = 16;

size_t count_threads(size_t rows, size_t columns, const Shape& shape) {
  return shape.batch * divide_up(shape.m, rows) * divide_up(shape.n, columns);
}

/// Each thread computes `rows` by `columns` elements.
gpu::LaunchConfig plan_thread_tiles(size_t rows, size_t columns, const Shape& shape,
                                    const gpu::GroupLimits& /*limits*/) {
  // A loop of one iteration is compiled away.
  const size_t loop_iterations_per_k = rows * columns == 1 ? 1 : (rows + 1) * (columns + 2) + 1;
  return {"matmul_for_cpu",
          {cpu_group_size, divide_up(count_threads(rows, columns, shape), cpu_group_size)},
          {{"ROWS", rows}, {"COLUMNS", columns}},
          loop_iterations_per_k};
}

gpu::ShapePlanner select_thread_tile(const Shape& shape, size_t max_side) {
  size_t rows = std::min(max_side, std::bit_ceil(shape.m));
  size_t columns = std::min(max_side, std::bit_ceil(shape.n));
  // Threads are the lanes of a vector, which a small product must still fill.
  while (count_threads(rows, columns, shape) < cpu_group_size && rows * columns > 1)
    (rows > columns ? rows : columns) /= 2;
  return std::bind_front(plan_thread_tiles, rows, columns);
}

gpu::LaunchConfig plan_matmul(const Shape& shape, const gpu::GroupLimits& limits) {
  if (limits.kind == DeviceKind::gpu || is_4x4(shape)) return gpu::plan_matmul_tuned(shape, limits);
  return select_thread_tile(shape, 8)(shape, limits);
}

std::vector<gpu::ShapePlanner> list_variants(const Shape& shape, const gpu::GroupLimits& limits) {
  if (limits.kind == DeviceKind::gpu || is_4x4(shape)) return gpu::list_matmul_variants(shape, limits);
  return {select_thread_tile(shape, 8), select_thread_tile(shape, 4)};
}

}  // namespace

std::vector<MethodDescriptor> describe_methods() {
  MethodTable table("gl", "shaders/gl", ".comp");
  gpu::add_shader_methods(
      table, {.dialect = Dialect::glsl, .plan_matmul_tuned = plan_matmul, .list_matmul_variants = list_variants});
  return table.take_methods();
}

}  // namespace gpuworth::gl
