#pragma once

// What the f32 splits share. Each line is scaled by a power of two before it is split. The epilogue undoes
// that, and lists the sums that it cannot trust, which are then recomputed in plain FP32.

#include <cfloat>

#include "backends/cuda/tensor/params.cuh"

namespace gpuworth::cuda::tensor {

struct alignas(16) LineStatistics {
  unsigned underflow_count;  ///< Nonzero elements so small, after scaling, that their parts may lose bits.
  unsigned zero_count;       ///< Includes the padding of K.
  unsigned max_bits;         ///< Of the largest magnitude. Such bits order as the floats do.
};

/// Maxima over all lines of A, and over all lines of B, that are not all zero. See route_selection.cuh.
struct OperandStatistics {
  unsigned negligible_count;
  unsigned range_deficit;
  unsigned has_underflow;
  unsigned max_bits;
};

struct alignas(16) ProductStatistics {
  OperandStatistics a, b;
  unsigned recompute_count;  ///< Above the list's capacity, the whole product is recomputed.
};

__device__ inline LineStatistics* get_tile_lines(const F32Workspace& workspace, unsigned operand_tile,
                                                 unsigned slice = 0) {
  return workspace.lines + (size_t{operand_tile} * workspace.line_slice_count + slice) * tile_side;
}

/// Bypasses the L1 cache, since a block that splits its own operands has only just stored the statistics.
template <class Statistics>
__device__ Statistics load_statistics(const Statistics* address) {
  static_assert(sizeof(Statistics) == sizeof(uint4));
  const uint4 words = __ldcg(reinterpret_cast<const uint4*>(address));
  Statistics statistics;
  memcpy(&statistics, &words, sizeof words);
  return statistics;
}

__host__ __device__ inline int get_exponent(unsigned magnitude_bits) {
  return static_cast<int>(magnitude_bits >> 23) - 127;
}
__device__ inline float get_power_of_two(int exponent) { return __int_as_float((exponent + 127) << 23); }

/// Ignores NaNs.
__device__ inline unsigned find_max_bits(const float (&values)[8]) {
  float magnitude = 0;
  for (const float value : values) magnitude = fmaxf(magnitude, fabsf(value));
  return __float_as_uint(magnitude);
}

/// Every lane gets the maximum over its aligned group of `lanes`.
template <unsigned lanes>
__device__ unsigned reduce_max(unsigned value) {
  for (unsigned distance = lanes / 2; distance > 0; distance /= 2)
    value = max(value, __shfl_xor_sync(all_lanes, value, distance));
  return value;
}

/// What the epilogue needs of one line.
struct LineScale {
  float factor;  ///< Undoes the scaling.
  /// A scaled sum is trusted if its magnitude reaches its row's `min_sum` plus its column's,
  float min_sum;
  /// and if the product of their `density` reaches 1.
  float density;
};

/// Bit i of the result is set if element i of the accumulator fails the density check. `lane_columns` are
/// columns 2 * lane and the next, in each 64.
template <class Sums>
__device__ uint64_t find_sparse_sums(const LineScale (&rows)[2], const LineScale (&lane_columns)[Sums::count / 32][2]) {
  float min_density = INFINITY;
  for (const auto& pair : lane_columns) min_density = fminf(min_density, fminf(pair[0].density, pair[1].density));
  min_density = __uint_as_float(~reduce_max<warp_size>(~__float_as_uint(min_density)));
  if (!__any_sync(all_lanes, fminf(rows[0].density, rows[1].density) * min_density < 1)) return 0;
  uint64_t mask = 0;
#pragma unroll
  for (unsigned i = 0; i < Sums::count; ++i) {
    const float density = __shfl_sync(all_lanes, lane_columns[i / 32][i % 2].density, Sums::get_column(i) % 64 / 2);
    if (rows[i % 4 / 2].density * density < 1) mask |= uint64_t{1} << i;
  }
  return mask;
}

/// Undoes the scaling of a warp's accumulator, and lists the sums to recompute. `get_column_scale` takes the
/// statistics of a column, and `get_output_index` the index of an element of the accumulator.
template <class Scheme, class Sums>
__device__ void unscale_and_check(const F32Workspace& workspace, const LineScale (&rows)[2],
                                  const LineStatistics* columns, Sums& sums, auto get_column_scale,
                                  auto get_output_index) {
  // Each lane loads two columns in every 64 for its warp, so that all the loads are in flight at once.
  LineScale lane_columns[Sums::count / 32][2];
#pragma unroll
  for (unsigned i = 0; i < Sums::count / 16; ++i) {
    lane_columns[i / 2][i % 2] =
        get_column_scale(load_statistics(columns + i / 2 * 64 + threadIdx.x % warp_size * 2 + i % 2));
  }

  uint64_t recompute_mask = Scheme::checks_density ? find_sparse_sums<Sums>(rows, lane_columns) : 0;
#pragma unroll
  for (unsigned i = 0; i < Sums::count; i += i % 2 == 0 ? 1 : 3) {
    const LineScale& source = lane_columns[i / 32][i % 2];
    const auto broadcast = [&](float value) { return __shfl_sync(all_lanes, value, Sums::get_column(i) % 64 / 2); };
    const LineScale column{broadcast(source.factor), Scheme::checks_range ? broadcast(source.min_sum) : 0};
#pragma unroll
    for (unsigned row = 0; row < 2; ++row) {
      float& sum = sums.at[i + 2 * row];
      const bool is_in_range = fabsf(sum) >= rows[row].min_sum + column.min_sum && fabsf(sum) <= FLT_MAX;
      if (Scheme::checks_range && !is_in_range) recompute_mask |= uint64_t{1} << (i + 2 * row);
      sum = sum * rows[row].factor * column.factor;
    }
  }
  for (; recompute_mask != 0; recompute_mask &= recompute_mask - 1) {
    const unsigned index = get_output_index(__ffsll(static_cast<long long>(recompute_mask)) - 1);
    if (index == invalid_index) continue;
    if (__ldcg(&workspace.statistics->recompute_count) > workspace.recompute_capacity) return;
    const unsigned position = atomicAdd(&workspace.statistics->recompute_count, 1);
    if (position < workspace.recompute_capacity) workspace.recompute_list[position] = index;
  }
}

/// The same for the accumulator at (`top`, `left`) of a work tile whose lines have statistics over all of K.
template <class Scheme, class Sums>
__device__ void unscale_work_tile(const Params<float>& params, const WorkTile& tile, unsigned top, unsigned left,
                                  Sums& sums) {
  const auto get_row_scale = [&](unsigned i) {
    const LineStatistics* line = get_tile_lines(params.workspace, tile.a_tile) + top + Sums::get_row(i);
    return Scheme::get_line_scale(params, Operand::a, load_statistics(line));
  };
  unscale_and_check<Scheme>(
      params.workspace, {get_row_scale(0), get_row_scale(2)}, get_tile_lines(params.workspace, tile.b_tile) + left,
      sums, [&](const LineStatistics& line) { return Scheme::get_line_scale(params, Operand::b, line); },
      [&](unsigned i) {
        return params.scheduler.get_output_index(tile, top + Sums::get_row(i), left + Sums::get_column(i));
      });
}

}  // namespace gpuworth::cuda::tensor
