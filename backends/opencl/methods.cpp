#include "backends/opencl/api.h"
#include "backends/opencl/backend.h"
#include "backends/portable/shader_methods.h"
#include "core/base/host_memory.h"
#include "core/operations/matmul/matmul.h"

namespace gpuworth::opencl {
namespace {

using gpu::GroupLimits;
using gpu::LaunchConfig;

LaunchConfig plan_row_cached(const Shape& shape, const GroupLimits& limits) {
  const size_t group_size = std::min<size_t>(64, limits.max_threads);
  return {"matmul_row_cached", {group_size, shape.batch * divide_up(shape.m, group_size)}};
}

// On a CPU a work-item is one iteration of a loop on one core, so it does best with a long run of work.

LaunchConfig plan_flip(const Shape& shape, const GroupLimits& limits) {
  if (limits.kind == DeviceKind::gpu) return gpu::plan_flip_tuned(shape, limits);
  return {"flip_for_cpu", {1, shape.m}};
}

LaunchConfig plan_add(const Shape& shape, const GroupLimits& limits) {
  if (limits.kind == DeviceKind::gpu) return gpu::plan_add_tuned(shape, limits);
  constexpr size_t run_length = 16384;
  return {"add_for_cpu",
          {1, divide_up(shape.get_element_count(), run_length)},
          {{"RUN", run_length}, {"STREAMING", should_bypass_cache(count_total_bytes(shape)) ? 1U : 0U}}};
}

constexpr size_t default_strip_rows = 240;

LaunchConfig plan_strips(size_t rows, const Shape& shape, const GroupLimits& /*limits*/) {
  constexpr size_t columns = 16;
  return {"matmul_for_cpu",
          {1, shape.batch * divide_up(shape.m, rows) * divide_up(shape.n, columns)},
          {{"STRIP_ROWS", rows}}};
}

LaunchConfig plan_matmul(const Shape& shape, const GroupLimits& limits) {
  if (limits.kind == DeviceKind::gpu || is_4x4(shape)) return gpu::plan_matmul_tuned(shape, limits);
  if (shape.n < 4 || shape.m * shape.n < 64) return gpu::plan_matmul_coalesced(shape, limits);
  return plan_strips(default_strip_rows, shape, limits);
}

std::vector<gpu::ShapePlanner> list_variants(const Shape& shape, const GroupLimits& limits) {
  if (limits.kind == DeviceKind::gpu || is_4x4(shape)) return gpu::list_matmul_variants(shape, limits);
  std::vector<gpu::ShapePlanner> planners{std::bind_front(plan_strips, default_strip_rows)};
  // Shorter strips share a small product more evenly among the cores.
  constexpr size_t short_strip_rows = 48;
  if (shape.m > short_strip_rows && shape.get_element_count() < 1024 * 1024)
    planners.emplace_back(std::bind_front(plan_strips, short_strip_rows));
  if (std::min({shape.m, shape.n, shape.k}) < 16) planners.emplace_back(gpu::plan_matmul_coalesced);
  return planners;
}

void add_row_cached_method(MethodTable& table) {
  table.add(matmul_operation, "row-cached", MethodRole::step,
            "A work-item keeps a row of A; its group of 64 shares a column of B.",
            gpu::make_shader_binder(plan_row_cached));
}

}  // namespace

std::vector<MethodDescriptor> describe_methods() {
  MethodTable table("opencl", "shaders/opencl", ".cl");
  gpu::add_shader_methods(table,
                          {Dialect::opencl, plan_flip, plan_add, plan_matmul, list_variants, add_row_cached_method});
  MethodDescriptor& clblast = table.add(matmul_operation, "clblast", MethodRole::vendor,
                                        "Vendor library: CLBlast's SGEMM.", make_library_binder(bind_clblast));
  clblast.source_path = "backends/opencl/clblast.cpp";
  clblast.element_types = {ElementType::f32};
  clblast.get_unavailable_reason = clblast_missing;
  return table.take_methods();
}

}  // namespace gpuworth::opencl
