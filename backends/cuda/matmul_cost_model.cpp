#include "backends/cuda/matmul_cost_model.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "backends/cuda/matmul_kernels.h"
#include "backends/cuda/tensor/sizes.h"
#include "core/operations/matmul/matmul.h"

namespace gpuworth::cuda {
namespace {

using Microseconds = double;

// Rates of one multiprocessor, per microsecond.
constexpr double f32_multiply_add_rate = 250e3;
constexpr double u32_multiply_add_rate = 130e3;
constexpr double memory_byte_rate = 21e3;

constexpr Microseconds launch_overhead = 1.8;

double to_double(size_t count) { return static_cast<double>(count); }

MatmulVariant make_split_k_variant(std::string_view kernel_name, const auto& launch, size_t slice_count) {
  return {fmt::format("{} in {}", kernel_name, slice_count), [=](Call& call) { launch(call, slice_count); },
          slice_count};
}

void keep_fastest(VariantEstimates& estimates, size_t max_count) {
  std::ranges::stable_sort(estimates, {}, &VariantEstimate::microseconds);
  estimates.resize(std::min(estimates.size(), max_count));
}

class CostModel {
 public:
  CostModel(const Shape& shape, const GpuProperties& gpu)
      : shape_(shape),
        gpu_(gpu),
        multiprocessor_count_(gpu.multiProcessorCount),
        is_f32_(shape_.type == ElementType::f32) {}

  [[nodiscard]] VariantEstimates estimate_register_tiles(const TileKernel& kernel) const {
    const size_t tile_count = count_tiles(kernel.rows, kernel.columns);
    // Partial sectors are written where tiles meet inside one, and where a narrow tile stores single elements.
    const double column_count = to_double(kernel.columns);
    const double tile_edge_penalty = shape_.n % 8 != 0 && shape_.n > kernel.columns ? 11 / column_count : 0;
    const double scalar_store_penalty = has_aligned_rows(shape_) ? 0 : 53 / (column_count * column_count);
    const Microseconds memory_time =
        0.72 * estimate_memory_time(get_a_bytes(shape_) + get_b_bytes(shape_)) +
        (0.73 + tile_edge_penalty + scalar_store_penalty) * estimate_memory_time(shape_.get_extent_bytes());
    const auto estimate_time = [&](size_t slice_count) {
      const size_t depth = round_up(divide_up(shape_.k, slice_count), 16);
      const size_t blocks_per_multiprocessor =
          divide_up(tile_count * divide_up(shape_.k, depth), multiprocessor_count_);
      // Too few warps cannot hide the latency of each step's loads.
      const Microseconds latency =
          to_double(divide_up(blocks_per_multiprocessor * kernel.threads, 512) * (depth / 16 + 1)) * 0.6;
      const double area = to_double(kernel.rows * kernel.columns);
      const double prologue_and_epilogue_steps = 2.3 + area / 1850;
      const double rate =
          is_f32_ ? f32_multiply_add_rate * kernel.efficiency : u32_multiply_add_rate * std::sqrt(kernel.efficiency);
      const Microseconds arithmetic_time = to_double(blocks_per_multiprocessor) * area *
                                           (to_double(std::min(depth, shape_.k)) + prologue_and_epilogue_steps) / rate;
      return std::hypot(arithmetic_time, latency, memory_time);
    };
    return select_slice_counts(fmt::format("tiles {}x{}", kernel.rows, kernel.columns), kernel.launch, tile_count, 32,
                               16, estimate_time);
  }

  [[nodiscard]] VariantEstimates estimate_both_packed() const {
    const Microseconds stage_time = (is_f32_ ? 0.95 : 1.37) * (gpu_.has_wgmma ? 1 : 2);
    const Microseconds fixed_time = estimate_packing_time(get_a_extent(shape_).batch, shape_.m) +
                                    estimate_packing_time(get_b_extent(shape_).batch, shape_.n) +
                                    estimate_launch_overhead();
    const auto estimate_time = [&](size_t slice_count) {
      return fixed_time +
             to_double(count_tiles_per_multiprocessor(slice_count)) *
                 (to_double(count_stages(slice_count)) * stage_time + estimate_epilogue_time(gpu_.has_wgmma));
    };
    return select_slice_counts("both packed", gpu_.has_wgmma ? &matmul_by_wgmma : &matmul_by_mma, count_tensor_tiles(),
                               256, 4, estimate_time);
  }

  [[nodiscard]] VariantEstimates estimate_one_streamed() const {
    const size_t line_count = std::min(shape_.m, shape_.n);
    const size_t max_line_count = size_t{is_f32_ ? 2U : 1U} * tensor::tile_side;
    // A block alone on a multiprocessor, as on an A100, is mostly stalled.
    if (line_count > max_line_count || gpu_.sharedMemPerMultiprocessor < 2 * thin_shared_bytes()) return {};
    const size_t matrix_count = (line_count == shape_.n ? get_b_extent(shape_) : get_a_extent(shape_)).batch;
    const Microseconds fixed_time = estimate_packing_time(matrix_count, line_count) + estimate_launch_overhead();
    const auto estimate_time = [&](size_t slice_count) {
      // Blocks run in pairs. With only one wave of them, the fullest pair decides.
      const size_t pair_count = divide_up(count_tiles_per_multiprocessor(slice_count), 2);
      const size_t fragment_count =
          divide_up(pair_count == 1 ? std::min<size_t>(line_count, tensor::tile_side) : line_count, 16);
      const double utilization =
          to_double(fragment_count) / to_double(round_up(fragment_count, tensor::tile_side / 16));
      const Microseconds mainloop_time =
          to_double(count_stages(slice_count)) * (1.39 + 1.24 * utilization) * (is_f32_ ? 1.08 : 1);
      return fixed_time + to_double(2 * pair_count) * (mainloop_time + estimate_epilogue_time(false) * utilization);
    };
    return select_slice_counts("streamed", &matmul_thin, count_tensor_tiles(), 128, 8, estimate_time);
  }

  [[nodiscard]] VariantEstimates estimate_split_in_kernel() const {
    if (!gpu_.has_wgmma || !has_aligned_rows(shape_) || shape_.k > tensor::max_unpacked_depth) return {};
    const Microseconds tile_time = to_double(count_stages(1)) * 2.3 + estimate_epilogue_time(false);
    return {{estimate_launch_overhead() / 2 + to_double(count_tiles_per_multiprocessor(1)) * tile_time,
             {"split in the kernel", matmul_by_wgmma_packing_inside}}};
  }

  [[nodiscard]] VariantEstimates estimate_fused(const FusedKernel& kernel, bool is_transposed) const {
    const size_t row_count = is_transposed ? kernel.short_side : tensor::tile_side;
    const size_t column_count = is_transposed ? tensor::tile_side : kernel.short_side;
    const size_t tile_count = count_tiles(row_count, column_count);
    const Microseconds k_tile_time = 0.39 + 0.0072 * to_double(kernel.short_side);
    const Microseconds epilogue_time = 0.19 + 0.0145 * to_double(kernel.short_side);
    const Microseconds memory_time =
        0.76 * estimate_memory_time(get_a_bytes(shape_) + get_b_bytes(shape_)) +
        (shape_.n % 8 == 0 ? 0.52 : 1.16) * estimate_memory_time(shape_.get_extent_bytes());
    const auto estimate_time = [&](size_t slice_count) {
      const size_t k_tile_count = divide_up(shape_.k, tensor::k_tile_depth * slice_count);
      const size_t wave_count =
          divide_up(tile_count * divide_up(shape_.k, tensor::k_tile_depth * k_tile_count), multiprocessor_count_);
      return launch_overhead +
             std::hypot(to_double(wave_count) * (to_double(k_tile_count) * k_tile_time + epilogue_time), memory_time);
    };
    const auto launch = [=](Call& call, size_t slice_count) { kernel.launch(call, is_transposed, slice_count); };
    return select_slice_counts(fmt::format("fused {}x{}", row_count, column_count), launch, tile_count, 64, 8,
                               estimate_time);
  }

 private:
  /// The two best of: one slice, and as many as give each multiprocessor from 1 to `max_blocks` whole blocks.
  [[nodiscard]] VariantEstimates select_slice_counts(std::string_view kernel_name, const auto& launch,
                                                     size_t tile_count, size_t min_depth, size_t max_blocks,
                                                     const auto& estimate_time) const {
    VariantEstimates estimates;
    for (size_t block_count = 0, previous_slice_count = 0; block_count <= max_blocks; ++block_count) {
      const size_t slice_count =
          std::clamp<size_t>(block_count * multiprocessor_count_ / tile_count, 1, divide_up(shape_.k, min_depth));
      if (std::exchange(previous_slice_count, slice_count) == slice_count) continue;
      const Microseconds reduction_time =
          slice_count == 1 ? 0 : launch_overhead + estimate_memory_time((slice_count + 1) * shape_.get_extent_bytes());
      estimates.push_back(
          {estimate_time(slice_count) + reduction_time, make_split_k_variant(kernel_name, launch, slice_count)});
    }
    keep_fastest(estimates, 2);
    return estimates;
  }

  [[nodiscard]] size_t count_tiles(size_t row_count, size_t column_count) const {
    return shape_.batch * divide_up(shape_.m, row_count) * divide_up(shape_.n, column_count);
  }
  [[nodiscard]] size_t count_tensor_tiles() const { return count_tiles(tensor::tile_side, tensor::tile_side); }
  [[nodiscard]] size_t count_tiles_per_multiprocessor(size_t slice_count) const {
    return divide_up(count_tensor_tiles() * divide_up(count_stages(1), count_stages(slice_count)),
                     multiprocessor_count_);
  }
  [[nodiscard]] size_t count_stages(size_t slice_count) const {
    return divide_up(shape_.k, tensor::stage_depth * slice_count);
  }

  /// Around the tensor cores' kernel, f32 has launches that find the scales and recompute inexact sums.
  [[nodiscard]] Microseconds estimate_launch_overhead() const { return launch_overhead * (is_f32_ ? 4.3 : 0.8); }
  [[nodiscard]] Microseconds estimate_packing_time(size_t matrix_count, size_t line_count) const {
    const size_t element_count =
        matrix_count * round_up(line_count, tensor::tile_side) * round_up(shape_.k, tensor::stage_depth);
    return estimate_memory_time((is_f32_ ? 3 : 2) * element_count * size_of(shape_.type));
  }
  /// Of one tile. Rows that start inside a memory sector are slower to write.
  [[nodiscard]] Microseconds estimate_epilogue_time(bool has_store_buffer) const {
    if (shape_.n % 8 == 0) return 2.1;
    if (has_store_buffer) return 2.5;
    return shape_.n % 2 == 0 ? 4 : 4.9;
  }
  [[nodiscard]] Microseconds estimate_memory_time(size_t byte_count) const {
    return to_double(byte_count) / (memory_byte_rate * to_double(multiprocessor_count_));
  }

  const Shape& shape_;
  const GpuProperties& gpu_;
  size_t multiprocessor_count_;
  bool is_f32_;
};

void append_estimates(VariantEstimates& estimates, const VariantEstimates& more) {
  estimates.insert(estimates.end(), more.begin(), more.end());
}

}  // namespace

VariantEstimates estimate_tensor_core_variants(const Shape& shape, const GpuProperties& gpu) {
  const bool is_f32 = shape.type == ElementType::f32;
  const CostModel model(shape, gpu);
  VariantEstimates estimates;
  if (gpu.has_wgmma && is_f32 && std::min(shape.m, shape.n) > max_direct_side && shape.k >= tensor::k_tile_depth) {
    for (const FusedKernel& kernel : get_fused_kernels()) {
      for (const bool is_transposed : {false, true})
        append_estimates(estimates, model.estimate_fused(kernel, is_transposed));
    }
    // The others would leave no room for the kernels whose estimates err differently.
    keep_fastest(estimates, 3);
  }
  // With fewer steps, the FP16 split's error can exceed FP32's.
  if (gpu.has_mma && (!is_f32 || shape.k >= 2 * tensor::stage_depth)) {
    append_estimates(estimates, model.estimate_both_packed());
    append_estimates(estimates, model.estimate_one_streamed());
    append_estimates(estimates, model.estimate_split_in_kernel());
  }
  std::ranges::stable_sort(estimates, {}, &VariantEstimate::microseconds);
  return estimates;
}

VariantEstimates estimate_register_tile_variants(const Shape& shape, const GpuProperties& gpu) {
  const CostModel model(shape, gpu);
  VariantEstimates estimates;
  for (const TileKernel& kernel : tile_kernels()) append_estimates(estimates, model.estimate_register_tiles(kernel));
  std::ranges::stable_sort(estimates, {}, &VariantEstimate::microseconds);
  return estimates;
}

MatmulVariant make_dot_product_variant(const Shape& shape, const GpuProperties& gpu) {
  const size_t warp_count = size_t{64} * gpu.multiProcessorCount;
  return make_split_k_variant("dots", &matmul_dots,
                              std::clamp<size_t>(warp_count / shape.get_element_count(), 1, divide_up(shape.k, 2048)));
}

std::vector<MatmulVariant> list_direct_variants(const Shape& shape, const GpuProperties& gpu) {
  if (std::min(shape.m, shape.n) > max_direct_side || shape.k < 24) return {};
  const DirectKernel& kernel = *std::ranges::find_if(get_direct_kernels(), [&](const DirectKernel& candidate) {
    if (shape.n <= max_direct_side) return candidate.columns >= shape.n;
    return candidate.columns > max_direct_side && candidate.rows >= shape.m;
  });
  const size_t tile_count = shape.batch * divide_up(shape.m, kernel.rows) * divide_up(shape.n, kernel.columns);
  // With more warps for a tile than this, some would have no step of K.
  const size_t max_tile_warp_count = divide_up(shape.k, kernel.warp_depth);

  std::vector<MatmulVariant> variants;
  const auto add_variant = [&](size_t warps_per_multiprocessor, size_t max_warp_count, bool can_split_k) {
    const size_t total_warp_count = warps_per_multiprocessor * gpu.multiProcessorCount;
    const size_t warp_count =
        std::min(max_warp_count, std::bit_ceil(std::min(divide_up(total_warp_count, tile_count), max_tile_warp_count)));
    const size_t max_slice_count = can_split_k ? divide_up(max_tile_warp_count, warp_count) : 1;
    variants.push_back(make_split_k_variant(
        fmt::format("direct {}x{} by {} warps", kernel.rows, kernel.columns, warp_count),
        [=](Call& call, size_t slice_count) { kernel.launch(call, warp_count, slice_count); },
        std::clamp<size_t>(total_warp_count / (tile_count * warp_count), 1, max_slice_count)));
  };
  add_variant(16, max_direct_warp_count, true);
  add_variant(16, max_direct_warp_count / 2, true);
  if (4 * tile_count >= static_cast<size_t>(gpu.multiProcessorCount)) add_variant(64, max_direct_warp_count, false);
  return variants;
}

}  // namespace gpuworth::cuda
