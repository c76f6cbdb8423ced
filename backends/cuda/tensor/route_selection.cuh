#pragma once

// Chooses between three FP16 products and six BF16 products, on the device, before either operand is split. FP16
// is chosen only if it is known to suffice for every pair of a row and a column, so no product is ever wasted.
//
// If all but x elements of a row have some property, and all but y of a column, then both factors have it in at
// least K - x - y terms. With E for the exponent of a line's largest element, the two conditions are:
//
//   - Many terms are not negligible: both factors are above 2^(E-17).
//   - Underflow is harmless. An element under 2^(E-17) loses bits. A term with both factors above 2^(E-6) is
//     large enough that the errors of four such elements stay under its last place.
//
// E is known only once a whole line has been read. So each k-tile of a line is summarized relative to its own
// largest element, and the summaries then give bounds on the counts.

#include "backends/cuda/tensor/split_fp16.cuh"

namespace gpuworth::cuda::tensor {

/// Of the 32 elements of one line in one k-tile, in one word. Exponents are biased. The default is for zeros.
class KTileSummary {
 public:
  KTileSummary() = default;
  __device__ KTileSummary(unsigned max_exponent, unsigned min_exponent, unsigned leading_count)
      : word_(min_exponent << 24 | leading_count << 8 | max_exponent) {}

  [[nodiscard]] __device__ unsigned get_max_exponent() const { return word_ & 0xFF; }
  /// Of the nonzero elements, or one less; 255 if there are none.
  [[nodiscard]] __device__ unsigned get_min_exponent() const { return word_ >> 24; }
  /// The elements above 2^(max_exponent - 4).
  [[nodiscard]] __device__ unsigned get_leading_count() const { return word_ >> 8 & 0xFF; }

 private:
  unsigned word_ = 0xFF000000;
};

/// All four threads of a line call this with their elements, and get the same result.
__device__ inline KTileSummary summarize_line(const float (&values)[8]) {
  const unsigned max_exponent = reduce_max<4>(find_max_bits(values)) >> 23;
  const float threshold = __uint_as_float(max_exponent << 23) / 16;
  unsigned leading_count = 0;
  unsigned negated_min = 0;  // Doubling drops the sign, and negation orders zero below every other magnitude.
  for (const float value : values) {
    if (fabsf(value) > threshold) ++leading_count;
    negated_min = max(negated_min, __float_as_uint(value) * -2U);
  }
  return {max_exponent, ~reduce_max<4>(negated_min) >> 24, warp_sum<4>(leading_count)};
}

/// Bounds on a line's counts of elements, from some or all of its k-tiles.
struct LineBounds {
  unsigned min_large_count;        ///< Above 2^(E-6).
  unsigned min_significant_count;  ///< Above 2^(E-17).
  unsigned max_underflow_count;

  __device__ void add_k_tile(const KTileSummary& summary, int line_exponent) {
    // The FP16 split scales no line as if it were smaller than this.
    const unsigned exponent = max(line_exponent, -fp16_max_line_exponent) + 127;
    const unsigned significant_count = summary.get_max_exponent() + 13 >= exponent ? summary.get_leading_count() : 0;
    min_large_count += summary.get_max_exponent() + 2 >= exponent ? summary.get_leading_count() : 0;
    min_significant_count += significant_count;
    max_underflow_count += summary.get_min_exponent() + 17 < exponent ? k_tile_depth - significant_count : 0;
  }

  /// For a whole line of `k` elements. A line of zeros constrains nothing.
  __device__ OperandStatistics get_statistics(unsigned k, unsigned max_bits) const {
    if (max_bits == 0 && max_underflow_count == 0) return {};
    if (get_exponent(max_bits) > fp16_max_line_exponent) return {k - min_significant_count, k + 1, 1, max_bits};
    return {k - min_significant_count, k - min_large_count + blocks_for(max_underflow_count, 4),
            max_underflow_count != 0 ? 1U : 0U, max_bits};
  }
};

enum class F32Route { fp16, bf16_for_few_terms, bf16_for_range };

__host__ __device__ inline F32Route select_route(const OperandStatistics& a, const OperandStatistics& b, unsigned k) {
  // From about 128 terms, FP32's own roundings cost as much as the FP16 split does.
  const unsigned min_term_count = k < 128 ? 64 : k < 256 ? k / 2 : 128;
  if (uint64_t{a.negligible_count} + b.negligible_count + min_term_count > k) return F32Route::bf16_for_few_terms;
  const bool has_underflow = a.has_underflow != 0 || b.has_underflow != 0;
  return has_underflow && uint64_t{a.range_deficit} + b.range_deficit > k ? F32Route::bf16_for_range : F32Route::fp16;
}

}  // namespace gpuworth::cuda::tensor
