#include "backends/gpu/planners.h"

#include <algorithm>

#include "core/operations/matmul/matmul.h"

namespace gpuworth::gpu {
namespace {

/// Enough work-groups to occupy a large GPU.
constexpr size_t min_groups_to_fill_device = 128;

struct Tiling {
  size_t rows;
  size_t columns;
  size_t depth;
  size_t thread_side;

  [[nodiscard]] size_t count_threads() const { return rows * columns / (thread_side * thread_side); }
  [[nodiscard]] size_t count_tiles(const Shape& shape) const {
    return shape.batch * divide_up(shape.m, rows) * divide_up(shape.n, columns);
  }
  [[nodiscard]] bool fits_within(const GroupLimits& limits) const {
    return depth <= limits.max_tile_depth && count_threads() <= limits.max_threads &&
           2 * depth * (rows + 4 + columns) * sizeof(float) <= limits.max_shared_bytes;
  }
};

LaunchConfig plan_register_tiles(const Shape& shape, const Tiling& tiling) {
  return {"matmul_register_tiled",
          {tiling.count_threads(), tiling.count_tiles(shape)},
          {{"TILE_M", tiling.rows},
           {"TILE_N", tiling.columns},
           {"TILE_K", tiling.depth},
           {"THREAD_SIDE", tiling.thread_side},
           {"ALIGNED", has_aligned_rows(shape) ? 1U : 0U}}};
}

Tiling find_largest_tiling(const GroupLimits& limits) {
  for (const Tiling tiling : {Tiling{128, 64, 16, 8}, Tiling{128, 128, 8, 8}, Tiling{128, 64, 8, 8}}) {
    if (tiling.fits_within(limits)) return tiling;
  }
  return {64, 64, 8, 8};
}

}  // namespace

LaunchConfig plan_flip_naive(const Shape& shape, const GroupLimits& limits) {
  return plan_thread_per_item("flip_naive", divide_up(shape.get_extent_bytes(), 4), limits);
}

LaunchConfig plan_flip_tuned(const Shape& shape, const GroupLimits& limits) {
  LaunchConfig config = plan_thread_per_item("flip_tuned", divide_up(shape.get_extent_bytes(), 16), limits);
  config.constants = {{"ALIGNED", shape.get_row_bytes() % 16 == 0 ? 1U : 0U}};
  return config;
}

LaunchConfig plan_add_naive(const Shape& shape, const GroupLimits& limits) {
  return plan_thread_per_item("add_naive", shape.get_element_count(), limits);
}

LaunchConfig plan_add_tuned(const Shape& shape, const GroupLimits& limits) {
  return plan_thread_per_item("add_tuned", divide_up(shape.get_element_count(), 4), limits);
}

LaunchConfig plan_matmul_naive(const Shape& shape, const GroupLimits& limits) {
  return plan_thread_per_item("matmul_naive", shape.get_element_count(), limits);
}

LaunchConfig plan_matmul_coalesced(const Shape& shape, const GroupLimits& limits) {
  return plan_thread_per_item("matmul_coalesced", shape.get_element_count(), limits);
}

LaunchConfig plan_matmul_tiled(const Shape& shape, const GroupLimits& limits) {
  size_t side = 32;
  while (side * side > limits.max_threads) side /= 2;
  // A processor runs the threads outside the matrix one after another, at full cost.
  while (limits.kind == DeviceKind::cpu && side > 8 && side / 2 >= std::min(shape.m, shape.n)) side /= 2;
  return {"matmul_tiled", {side * side, Tiling{side, side, side, 1}.count_tiles(shape)}, {{"TILE", side}}};
}

LaunchConfig plan_matmul_register_tiled(const Shape& shape, const GroupLimits& limits) {
  const bool uses_small_tiles = limits.kind == DeviceKind::cpu && std::max(shape.m, shape.n) <= 32;
  return plan_register_tiles(shape, uses_small_tiles ? Tiling{32, 32, 8, 8} : find_largest_tiling(limits));
}

LaunchConfig plan_matmul_tuned(const Shape& shape, const GroupLimits& limits) {
  if (is_4x4(shape)) return plan_thread_per_item("matmul_4x4", 4 * shape.batch, limits);
  // The largest tile that is mostly inside the matrix, and of which there are enough to fill the device.
  for (const Tiling tiling : {find_largest_tiling(limits), Tiling{64, 64, 16, 4}, Tiling{64, 64, 8, 8}}) {
    const size_t tile_count = tiling.count_tiles(shape);
    const bool is_mostly_inside = 2 * shape.get_element_count() > tile_count * tiling.rows * tiling.columns;
    if (tiling.fits_within(limits) && is_mostly_inside && tile_count >= min_groups_to_fill_device)
      return plan_register_tiles(shape, tiling);
  }
  if (std::min(shape.m, shape.n) < 8 || shape.m * shape.n < 256) return plan_matmul_coalesced(shape, limits);
  return plan_register_tiles(shape, {32, 32, limits.max_tile_depth, 4});
}

std::vector<ShapePlanner> list_matmul_variants(const Shape& shape, const GroupLimits& limits) {
  if (is_4x4(shape)) return {};
  std::vector<ShapePlanner> planners;
  for (const Tiling tiling : {find_largest_tiling(limits), Tiling{64, 64, 16, 4}, Tiling{64, 64, 8, 8},
                              Tiling{32, 32, limits.max_tile_depth, 4}}) {
    const size_t covered_element_count = tiling.count_tiles(shape) * tiling.rows * tiling.columns;
    const size_t max_waste_factor = tiling.rows == 32 ? 16 : 3;
    if (!tiling.fits_within(limits) || covered_element_count > max_waste_factor * shape.get_element_count()) continue;
    planners.emplace_back([tiling](const Shape& launched, const GroupLimits& kernel_limits) {
      return tiling.fits_within(kernel_limits) ? plan_register_tiles(launched, tiling)
                                               : plan_matmul_tuned(launched, kernel_limits);
    });
  }
  // One thread for each element wins where tiles are mostly empty, or too few to fill the device.
  if (std::min({shape.m, shape.n, shape.k}) < 32 || shape.get_element_count() < 256 * 256)
    planners.emplace_back(plan_matmul_coalesced);
  return planners;
}

}  // namespace gpuworth::gpu
