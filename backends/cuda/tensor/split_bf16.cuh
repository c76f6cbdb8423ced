#pragma once

// f32 in six BF16 products, for any data. Three BF16 parts hold all 24 bits of an element and have FP32's
// exponent range. Of the nine products of parts, the three smallest are under 2^-24 of the result:
//
//     a * b = a_high * b_high + (a_high * b_mid + a_mid * b_high + a_mid * b_mid + a_high * b_low + a_low * b_high).
//
// Tensor cores truncate as they accumulate. The first product has only 16 bits, so one instruction's sum of those is
// exact unless they differ by more than 2^9. Each such sum is added into ordinary FP32 registers: a second instruction
// would double the error on data that decays exponentially along K. The other five products are 2^-8 of the first, and
// have an accumulator of their own. So a sum with one term is rounded once, and a product with 1 is exact.
//
// In heavy-tailed data, every addition after a dominant term errs by up to half its ulp. So the FP32 sum is
// periodically moved into an outer sum, which keeps the error independent of K.

#include <cuda_bf16.h>

#include <type_traits>

#include "backends/cuda/tensor/scaling.cuh"

namespace gpuworth::cuda::tensor {

struct SplitBf16 {
  using Element = float;
  using Tile = SmemTile<6, 64>;
  static constexpr MmaType mma_type = MmaType::bf16;
  static constexpr unsigned k_tiles_per_stage = 1;
  static constexpr bool checks_range = true;
  static constexpr bool checks_density = false;

  /// Scaled by this power of two, even the smallest subnormal is a BF16 value.
  static constexpr int full_scale_exponent = 16;
  /// Lines are scaled up only as far as this exponent, so that sums stay finite.
  static constexpr int max_scaled_exponent = 48;
  /// Below this power of two, the low part may lose bits. Only a line that is not fully scaled can get there.
  static constexpr int underflow_exponent = -110;
  /// 256 steps of K. With 512, the error on log-normal data can exceed that of a split-K FP32 kernel.
  static constexpr unsigned stages_per_outer_sum = 8;

  __device__ static int get_scale_exponent(unsigned max_bits) {
    return min(max(max_scaled_exponent - get_exponent(max_bits), 0), full_scale_exponent);
  }

  /// Rounds eight values to BF16, and leaves the exact remainders in them.
  __device__ static uint4 extract_part(float (&values)[8]) {
    uint32_t words[4];
#pragma unroll
    for (unsigned i = 0; i < 4; ++i) {
      const __nv_bfloat162 parts = __floats2bfloat162_rn(values[2 * i], values[2 * i + 1]);
      words[i] = reinterpret_cast<const uint32_t&>(parts);
      values[2 * i] -= __uint_as_float(words[i] << 16);
      values[2 * i + 1] -= __uint_as_float(words[i] & 0xFFFF0000);
    }
    return {words[0], words[1], words[2], words[3]};
  }

  /// Scales and splits a thread's fragment of one operand tile.
  class Packer {
   public:
    __device__ Packer(const Params<float>& params, unsigned operand_tile, unsigned slice)
        : lines_(get_tile_lines(params.workspace, operand_tile, slice) + ThreadFragment<float>::get_line(0)) {}

    __device__ void set_scales(const ThreadFragment<float>& /*first*/) {
#pragma unroll
      for (unsigned i = 0; i < 4; ++i) scales_[i] = get_power_of_two(get_scale_exponent(lines_[i].max_bits));
    }

    __device__ void pack_fragment(const ThreadFragment<float>& fragment, Tile& tile) {
#pragma unroll
      for (unsigned i = 0; i < 4; ++i) {
        float residuals[8];
#pragma unroll
        for (unsigned j = 0; j < 8; ++j) residuals[j] = fragment.at[i][j] * scales_[i];
        if (scales_[i] < get_power_of_two(full_scale_exponent)) count_underflows(residuals, lines_[i]);
#pragma unroll
        for (unsigned part = 0; part < 3; ++part)
          tile.store(fragment.get_line(i), 2 * part, fragment.get_quarter() * 16, extract_part(residuals));
      }
    }
    __device__ static void store_statistics() {}

   private:
    __device__ static void count_underflows(const float (&values)[8], LineStatistics& line) {
      unsigned count = 0;
      for (const float value : values) {
        if (fabsf(value) < get_power_of_two(underflow_exponent) && value != 0) ++count;
      }
      if (count != 0) atomicAdd(&line.underflow_count, count);
    }

    LineStatistics* lines_;
    float scales_[4]{};
  };

  template <class Mma>
  struct Mainloop {
    static constexpr size_t sums_bytes = sizeof(typename Mma::Sums);

    typename Mma::Sums partial{};
    typename Mma::Sums correction{};
    /// `volatile` keeps it in local memory, where the three accumulators fill the registers.
    std::conditional_t<(sums_bytes > 160), volatile float, float> outer_sums[sums_bytes / sizeof(float)];
    /// Warpgroups start out of phase, so that one multiplies while the other waits for its outer sums.
    unsigned stage_count = threadIdx.x / warpgroup_size * stages_per_outer_sum / 2;

    __device__ void multiply_stage(const Mma& mma, typename Mma::Sums& total) {
      multiply_stage(mma, total, [](unsigned /*half*/) {});
    }

    /// Calls `do_other_work(half)` while the tensor cores multiply each half of the stage.
    __device__ void multiply_stage(const Mma& mma, typename Mma::Sums& total, auto do_other_work) {
      constexpr unsigned high = 0;
      constexpr unsigned mid = 2;
      constexpr unsigned low = 4;
      if (stage_count % stages_per_outer_sum == 0 && stage_count > 0) add_to_outer_sums(total);
      ++stage_count;
#pragma unroll
      for (unsigned half = 0; half < 2; ++half) {
        mma.begin_batch(partial, correction);
        mma.multiply(partial, high + half, high + half, false);
        mma.commit_batch();
        mma.multiply(correction, low + half, high + half, true);
        mma.multiply(correction, mid + half, high + half, true);
        mma.multiply(correction, mid + half, mid + half, true);
        mma.multiply(correction, high + half, mid + half, true);
        mma.multiply(correction, high + half, low + half, true);
        mma.commit_batch();
        do_other_work(half);
        // The additions overlap the five corrections.
        mma.template wait_for_batches<1>(partial);
        Mma::combine(total, partial, [](float& sum, float term) { sum += term; });
        mma.wait_for_batches(correction);
      }
      mma.release_stage();
    }

    __device__ void finish_total(typename Mma::Sums& total) {
      load_outer_sums();
      Mma::combine(total, correction, [](float& sum, float term) { sum += term; });
      Mma::combine(total, partial, [](float& sum, float outer) { sum += outer; });
    }

    /// Loads them into `partial`, which is unused between stages.
    __device__ void load_outer_sums() {
      if (stage_count <= stages_per_outer_sum)
        return Mma::combine(partial, partial, [](float& outer, float) { outer = 0; });
      unsigned index = 0;
      Mma::combine(partial, partial, [&](float& outer, float) { outer = outer_sums[index++]; });
    }

    /// Leaves the rounding error of each addition in `total`, as in Kahan summation.
    __device__ void add_to_outer_sums(typename Mma::Sums& total) {
      load_outer_sums();
      unsigned index = 0;
      Mma::combine(total, partial, [&](float& sum, float outer) {
        const float new_outer = outer + sum;
        sum += outer - new_outer;
        outer_sums[index++] = new_outer;
      });
      // The truncation error of `correction` is biased, so it would grow linearly with K.
      Mma::combine(total, correction, [](float& sum, float term) { sum += term; });
      Mma::combine(correction, correction, [](float& sum, float) { sum = 0; });
    }
  };

  __device__ static LineScale get_line_scale(const Params<float>& params, Operand operand, const LineStatistics& line) {
    const float factor = get_power_of_two(-get_scale_exponent(line.max_bits));
    if (line.underflow_count == 0) return {factor, 0};
    // An underflow's error, times the other operand's largest element, must be under 2^-24 of the sum.
    const ProductStatistics& statistics = *params.workspace.statistics;
    const int other_exponent = get_exponent((operand == Operand::a ? statistics.b : statistics.a).max_bits);
    const int exponent = max(other_exponent, max_scaled_exponent) + 1 + underflow_exponent;
    return {factor, __uint2float_ru(line.underflow_count) * get_power_of_two(exponent)};
  }

  template <class Sums>
  __device__ static void apply_epilogue(const Params<float>& params, const WorkTile& tile, unsigned top, unsigned left,
                                        Sums& sums) {
    unscale_work_tile<SplitBf16>(params, tile, top, left, sums);
  }
};

}  // namespace gpuworth::cuda::tensor
