#pragma once

// f32 in three FP16 products. Each line is scaled so that its largest element is near the top of FP16's range,
// and each element is split as high + low, which keeps at least 22 bits. Then
//
//     a * b = a_low * b_high + a_high * b_low + a_high * b_high.
//
// Tensor cores truncate as they accumulate. So the small products go first, while the sum is small too, and
// after every stage the sum is added into ordinary FP32 registers, which round.
//
// That is as accurate as FP32 only if a sum has many terms, whose roundings would cost FP32 more than the split
// does, and if the elements that underflow, far below their line's largest, contribute little to it.

#include <cuda_fp16.h>

#include "backends/cuda/tensor/scaling.cuh"

namespace gpuworth::cuda::tensor {

/// How the two conditions are established.
enum class Fp16Mode {
  /// Before the product, by route_selection.cuh.
  preselected,
  /// By the epilogue, for each sum. Scales are from the lines' maxima.
  checked,
  /// Likewise, but scales are from each line's first k-tile. A later element can overflow, and its sums are NaNs.
  sampled
};

/// Line exponents are clamped to this, so that unscaling by a row and then by a column cannot leave FP32's
/// range half way.
constexpr int fp16_max_line_exponent = 60;

template <Fp16Mode mode>
struct SplitFp16 {
  using Element = float;
  using Tile = SmemTile<4, 128>;
  static constexpr MmaType mma_type = MmaType::f16;
  static constexpr unsigned k_tiles_per_stage = 2;
  static constexpr unsigned parts_per_word = 2;
  static constexpr bool checks_range = mode != Fp16Mode::preselected;
  static constexpr bool checks_density = checks_range;

  /// Below this, the low part is subnormal and an element is off by up to 2^-25.
  static constexpr float underflow_threshold = 0x1p-3F;
  /// That error, times the largest FP16, is under one unit in the last place of a sum this large.
  static constexpr float min_sum_per_underflow = 0x1p14F;

  __device__ static int get_unscale_exponent(unsigned max_bits) {
    constexpr int scaled_exponent = mode == Fp16Mode::sampled ? 12 : 14;  // A sample leaves a factor of 8 spare.
    const int exponent = min(max(get_exponent(max_bits), -fp16_max_line_exponent), fp16_max_line_exponent);
    return max_bits == 0 ? 0 : exponent - scaled_exponent;
  }
  __device__ static float get_scale(unsigned max_bits) { return get_power_of_two(-get_unscale_exponent(max_bits)); }

  __device__ static SplitFragment split_elements(const float (&values)[8], float scale) {
    SplitFragment parts;
#pragma unroll
    for (unsigned i = 0; i < 4; ++i) {
      const float2 scaled{values[2 * i] * scale, values[2 * i + 1] * scale};
      const __half2 high = __float22half2_rn(scaled);
      const float2 rounded = __half22float2(high);
      const __half2 low = __floats2half2_rn(scaled.x - rounded.x, scaled.y - rounded.y);
      parts.words[i] = reinterpret_cast<const uint32_t&>(high);
      parts.words[4 + i] = reinterpret_cast<const uint32_t&>(low);
    }
    return parts;
  }

  /// One thread's counts for one line. They share a register, since the kernels that count have none to spare.
  class SmallElementCounter {
   public:
    __device__ void count_elements(const float (&values)[8], const SplitFragment& parts) {
      // The high parts are compared two at a time. Counting from 1,024 puts the count in the low bits of an FP16.
      __half2 small_count = __floats2half2_rn(1024, 0);
#pragma unroll
      for (unsigned i = 0; i < 4; ++i) {
        const __half2 magnitudes = __habs2(reinterpret_cast<const __half2&>(parts.words[i]));
        small_count = __hadd2(small_count, __hlt2(magnitudes, __float2half2_rn(underflow_threshold)));
      }
      counts_ += __half_as_ushort(__hadd(small_count.x, small_count.y)) % 1024U;
      for (const float value : values) {
        if (value == 0) counts_ += one_zero - 1;
      }
    }
    /// Sums over the four threads of the line.
    [[nodiscard]] __device__ LineStatistics reduce(unsigned max_bits) const {
      return {warp_sum<4>(counts_ % one_zero), warp_sum<4>(counts_ / one_zero), max_bits};
    }

   private:
    static constexpr unsigned one_zero = 1 << 16;
    static_assert(max_unpacked_depth / 4 < one_zero);

    unsigned counts_ = 0;  ///< Zeros in the upper half, and underflows in the lower.
  };

  /// Cheaper than counting, which dense data then skips.
  __device__ static bool has_small_element(const float (&values)[8], float scale) {
    float min_magnitude = INFINITY;
    for (const float value : values) min_magnitude = fminf(min_magnitude, fabsf(value));
    return min_magnitude * scale < underflow_threshold;
  }

  /// Scales and splits a thread's fragments of one operand tile.
  class Packer {
   public:
    __device__ Packer(const Params<float>& params, unsigned operand_tile, unsigned slice)
        : lines_(get_tile_lines(params.workspace, operand_tile, slice) + ThreadFragment<float>::get_line(0)) {}

    /// `first` is the first fragment to be packed. Blocks that sample the same lines store the same values.
    __device__ void set_scales(const ThreadFragment<float>& first) {
#pragma unroll
      for (unsigned i = 0; i < 4; ++i) {
        const unsigned max_bits = is_sampled ? reduce_max<4>(find_max_bits(first.at[i])) : lines_[i].max_bits;
        if (is_sampled && i == first.get_quarter()) lines_[i].max_bits = max_bits;
        scales_[i] = get_scale(max_bits);
      }
    }

    __device__ void pack_fragment(const ThreadFragment<float>& fragment, Tile& tile) {
#pragma unroll
      for (unsigned i = 0; i < 4; ++i) {
        const SplitFragment parts = split_elements(fragment.at[i], scales_[i]);
        if (checks_range) counters_[i].count_elements(fragment.at[i], parts);
        const auto& words = parts.words;
        tile.store(fragment.get_line(i), 0, fragment.get_quarter() * 16, uint4{words[0], words[1], words[2], words[3]});
        tile.store(fragment.get_line(i), 2, fragment.get_quarter() * 16, uint4{words[4], words[5], words[6], words[7]});
      }
    }

    /// A sampling block has counted whole lines; the others add to what other blocks count.
    __device__ void store_statistics() {
#pragma unroll
      for (unsigned i = 0; i < 4; ++i) {
        const LineStatistics counts = checks_range ? counters_[i].reduce(0) : LineStatistics{};
        if (!checks_range || i != ThreadFragment<float>::get_quarter()) continue;
        if (is_sampled) {
          lines_[i].underflow_count = counts.underflow_count;
          lines_[i].zero_count = counts.zero_count;
        } else {
          if (counts.underflow_count != 0) atomicAdd(&lines_[i].underflow_count, counts.underflow_count);
          if (counts.zero_count != 0) atomicAdd(&lines_[i].zero_count, counts.zero_count);
        }
      }
    }

   private:
    static constexpr bool is_sampled = mode == Fp16Mode::sampled;

    LineStatistics* lines_;
    float scales_[4]{};
    SmallElementCounter counters_[4];
  };

  /// Splits the two lines of a thread's accumulator as they are read, with no pass to measure them first. A
  /// line's scale follows its running maximum, and the accumulator is rescaled with it.
  class StreamSplitter {
   public:
    template <class Sums>
    __device__ SplitFragment split_next(unsigned line, const float (&values)[8], Sums& sums) {
      unsigned& max_bits = max_bits_[line];
      const unsigned own_bits = find_max_bits(values);
      if (__any_sync(all_lanes, own_bits >> 23 > max_bits >> 23)) {
        const int previous_exponent = get_unscale_exponent(max_bits);
        max_bits = reduce_max<4>(own_bits >> 23 > max_bits >> 23 ? own_bits : max_bits);
        scales_[line] = get_scale(max_bits);
        const float ratio = get_power_of_two(previous_exponent) * scales_[line];
#pragma unroll
        for (unsigned i = 0; i < Sums::count; ++i) {
          if (i % 4 / 2 == line) sums.at[i] *= ratio;
        }
      }
      const SplitFragment parts = split_elements(values, scales_[line]);
      if (has_small_element(values, scales_[line])) counters_[line].count_elements(values, parts);
      return parts;
    }

    /// `packed_tile` is the other operand's tile.
    template <class Sums>
    __device__ void apply_epilogue(const Params<float>& params, unsigned packed_tile, unsigned slice, Sums& sums,
                                   auto get_output_index) {
      const unsigned depth = params.scheduler.get_k_range(slice).size();
      const auto get_row_scale = [&](unsigned line) {
        return compute_line_scale(params, counters_[line].reduce(max_bits_[line]), depth, k_tile_depth);
      };
      unscale_and_check<SplitFp16>(
          params.workspace, {get_row_scale(0), get_row_scale(1)}, get_tile_lines(params.workspace, packed_tile, slice),
          sums, [&](const LineStatistics& line) { return compute_line_scale(params, line, depth, stage_depth); },
          get_output_index);
    }

   private:
    unsigned max_bits_[2]{};
    float scales_[2]{1, 1};
    SmallElementCounter counters_[2];
  };

  template <class Mma>
  struct Mainloop {
    typename Mma::Sums partial{};

    __device__ void multiply_stage(const Mma& mma, typename Mma::Sums& total) {
      constexpr unsigned high = 0;
      constexpr unsigned low = 2;
      mma.begin_batch(partial);
#pragma unroll
      for (unsigned half = 0; half < 2; ++half) {
        mma.multiply(partial, low + half, high + half, half > 0);
        mma.multiply(partial, high + half, low + half, true);
      }
#pragma unroll
      for (unsigned half = 0; half < 2; ++half) mma.multiply(partial, high + half, high + half, true);
      mma.commit_batch();
      mma.wait_for_batches(partial);
      mma.release_stage();
      Mma::combine(total, partial, [](float& sum, float term) { sum += term; });
    }
    __device__ static void finish_total(typename Mma::Sums& /*total*/) {}
  };

  /// For statistics over `depth` steps of K, which were padded with zeros to a multiple of `padding`.
  __device__ static LineScale compute_line_scale(const Params<float>& params, const LineStatistics& line,
                                                 unsigned depth, unsigned padding) {
    const float factor = get_power_of_two(get_unscale_exponent(line.max_bits));
    const unsigned nonzero_count = blocks_for(depth, padding) * padding - line.zero_count;
    // A sum is expected to have K times the product of its lines' densities as terms. It needs K/4 of them, up to
    // 96. A slice with few elements may be all that its line has.
    const auto k = static_cast<float>(params.scheduler.product.k);
    const float density_per_element = __fdividef(rsqrtf(fminf(0.25F, __fdividef(96, k))), __uint2float_rn(depth));
    const unsigned count = nonzero_count - line.underflow_count;
    const float density = __uint2float_rn(count < min(32U, depth / 4) ? 0 : count) * density_per_element;
    // Against a line of zeros, every finite sum is exact. A branch here would serialize the statistics' loads.
    const float exemption = nonzero_count == 0 ? INFINITY : 0;
    return {factor, __uint2float_ru(line.underflow_count) * min_sum_per_underflow - exemption, density + exemption};
  }
  __device__ static LineScale get_line_scale(const Params<float>& params, Operand /*operand*/,
                                             const LineStatistics& line) {
    if (!checks_range) return {get_power_of_two(get_unscale_exponent(line.max_bits))};
    return compute_line_scale(params, line, params.scheduler.product.k, stage_depth);
  }

  template <class Sums>
  __device__ static void apply_epilogue(const Params<float>& params, const WorkTile& tile, unsigned top, unsigned left,
                                        Sums& sums) {
    unscale_work_tile<SplitFp16>(params, tile, top, left, sums);
  }
};

}  // namespace gpuworth::cuda::tensor
