// Packing pays only when each packed number is used many times. This method keeps the packed kernel for
// such shapes, with the cores sharing one copy of A, and has kernels that read the others straight from memory.
// Limited by the multipliers, or for small and thin matrices by memory bandwidth.

#include <fmt/format.h>
#include <hwy/cache_control.h>

#include <algorithm>
#include <array>

#include "backends/cpu/matmul_direct.h"
#include "backends/cpu/matmul_simd.h"
#include "backends/cpu/streaming.h"
#include "core/base/parallel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backends/cpu/matmul_tuned.cpp"
#include <hwy/foreach_target.h>  // Compiles this file again for each instruction set.
// Keep this order.
#include <hwy/highway.h>

#include "backends/cpu/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace gpuworth::cpu::HWY_NAMESPACE {

/// A vector holds up to four rows of A, one in each 128-bit block, and every block gets the same row of B.
template <class T>
void multiply_4x4(const Call& call, size_t begin, size_t end) {
  const hn::CappedTag<T, 16> lanes;
  const bool streaming = should_bypass_cache(call.total_bytes);
  const size_t a_stride = get_a_stride(call.shape);
  const size_t b_stride = get_b_stride(call.shape);
  Matrices<T> pair = pair_of<T>(call, begin);
  for (size_t index = begin; index < end; ++index, pair.a += a_stride, pair.b += b_stride, pair.c += 16) {
    for (size_t i = 0; i < 16; i += hn::Lanes(lanes)) {
      const auto a = hn::Load(lanes, pair.a + i);
      auto sum = hn::Mul(hn::Broadcast<0>(a), hn::LoadDup128(lanes, pair.b));
      sum = multiply_add(hn::Broadcast<1>(a), hn::LoadDup128(lanes, pair.b + 4), sum);
      sum = multiply_add(hn::Broadcast<2>(a), hn::LoadDup128(lanes, pair.b + 8), sum);
      sum = multiply_add(hn::Broadcast<3>(a), hn::LoadDup128(lanes, pair.b + 12), sum);
      store(sum, lanes, pair.c + i, streaming);
    }
  }
  if (streaming) hwy::FlushStream();
}

/// Several rows at once share the loads of B, and hide the latency of each other's additions.
template <size_t RowCount, class T>
HWY_INLINE void multiply_rows_by_column(const T* a, const T* b, T* c, size_t k) {
  const hn::ScalableTag<T> lanes;
  const size_t vector_end = k / hn::Lanes(lanes) * hn::Lanes(lanes);
  hn::Vec<decltype(lanes)> sums[RowCount];
  for (auto& sum : sums) sum = hn::Zero(lanes);
  for (size_t p = 0; p < vector_end; p += hn::Lanes(lanes)) {
    const auto factors = hn::LoadU(lanes, b + p);
#pragma GCC unroll 4
    for (size_t i = 0; i < RowCount; ++i) sums[i] = multiply_add(hn::LoadU(lanes, a + i * k + p), factors, sums[i]);
  }
#pragma GCC unroll 4
  for (size_t i = 0; i < RowCount; ++i) {
    T sum = vector_end == 0 ? T{} : hn::GetLane(hn::SumOfLanes(lanes, sums[i]));
    for (size_t p = vector_end; p < k; ++p) sum += a[i * k + p] * b[p];
    c[i] = sum;
  }
}

/// Adds `Depth` consecutive rows of B, weighted by `a`, to `width` elements of a row of C, or assigns their sum.
template <size_t Depth, class T>
HWY_INLINE void add_weighted_rows(const T* a, const T* b, size_t b_stride, T* c, size_t width, bool accumulates) {
  const hn::ScalableTag<T> lanes;
  hn::Vec<decltype(lanes)> weights[Depth];
  for (size_t p = 0; p < Depth; ++p) weights[p] = hn::Set(lanes, a[p]);
  size_t j = 0;
  for (; j + hn::Lanes(lanes) <= width; j += hn::Lanes(lanes)) {
    auto sum = hn::Zero(lanes);  // A short sum of its own loses less to rounding.
#pragma GCC unroll 8
    for (size_t p = 0; p < Depth; ++p) sum = multiply_add(weights[p], hn::LoadU(lanes, b + p * b_stride + j), sum);
    hn::StoreU(accumulates ? hn::Add(sum, hn::LoadU(lanes, c + j)) : sum, lanes, c + j);
  }
  for (; j < width; ++j) {
    T sum{};
    for (size_t p = 0; p < Depth; ++p) sum += a[p] * b[p * b_stride + j];
    c[j] = accumulates ? c[j] + sum : sum;
  }
}

/// B is one column, so each element of C is the dot product of two runs of memory.
template <class T>
void multiply_by_column(const Matrices<T>& pair) {
  if (pair.k == 1) return add_weighted_rows<1>(pair.b, pair.a, 0, pair.c, pair.m, false);
  size_t i = 0;
  for (; i + 4 <= pair.m; i += 4) multiply_rows_by_column<4>(pair.a + i * pair.k, pair.b, pair.c + i, pair.k);
  for (; i < pair.m; ++i) multiply_rows_by_column<1>(pair.a + i * pair.k, pair.b, pair.c + i, pair.k);
}

/// A has few rows, so B is read once, in long runs of memory, while columns [left, right) of C stay in the cache.
template <class T>
void multiply_streaming_b(const Matrices<T>& pair, size_t left, size_t right) {
  constexpr size_t depth = 8;
  for (size_t p = 0; p < pair.k;) {
    const bool is_whole = p + depth <= pair.k;
    for (size_t i = 0; i < pair.m; ++i) {
      const T* a = pair.a + i * pair.k + p;
      const T* b = pair.b + p * pair.n + left;
      T* c = pair.c + i * pair.n + left;
      is_whole ? add_weighted_rows<depth>(a, b, pair.n, c, right - left, p > 0)
               : add_weighted_rows<1>(a, b, pair.n, c, right - left, p > 0);
    }
    p += is_whole ? depth : 1;
  }
}

/// Sums rows of B in registers, `Width` columns at a time, and the columns left over in narrower vectors.
template <size_t Width, class T>
HWY_INLINE void multiply_unpacked(const Matrices<T>& pair, size_t left = 0) {
  const hn::CappedTag<T, Width> lanes;
  const size_t right = left + (pair.n - left) / hn::Lanes(lanes) * hn::Lanes(lanes);
  for (size_t i = 0; i < pair.m && left < right; ++i) {
    for (size_t j = left; j < right; j += hn::Lanes(lanes)) {
      auto sum = hn::Zero(lanes);
      for (size_t p = 0; p < pair.k; ++p) {
        sum = multiply_add(hn::Set(lanes, pair.a[i * pair.k + p]), hn::LoadU(lanes, pair.b + p * pair.n + j), sum);
      }
      hn::StoreU(sum, lanes, pair.c + i * pair.n + j);
    }
  }
  if constexpr (Width > 1) {
    if (right < pair.n) multiply_unpacked<Width / 2>(pair, right);
  }
}

/// Rows [begin, end), counted through the whole batch.
template <class T>
void multiply_directly(const Call& call, size_t begin, size_t end) {
  const size_t m = call.shape.m;
  for (size_t index = begin / m; index * m < end; ++index) {
    const auto rows =
        pair_of<T>(call, index).rows(std::max(begin, index * m) - index * m, std::min(end - index * m, m));
    if (rows.n == 1) {
      multiply_by_column(rows);
    } else {
      multiply_unpacked<16>(rows);
    }
  }
}

void pairs_of_4x4(const Call& call, size_t begin, size_t end) {
  (call.shape.type == ElementType::f32 ? multiply_4x4<float> : multiply_4x4<uint32_t>)(call, begin, end);
}

void rows_directly(const Call& call, size_t begin, size_t end) {
  (call.shape.type == ElementType::f32 ? multiply_directly<float> : multiply_directly<uint32_t>)(call, begin, end);
}

void multiply_column_range(const Call& call, size_t batch_index, size_t left, size_t right) {
  with_number_type(call.shape.type,
                   [&]<class T>(T) { multiply_streaming_b(pair_of<T>(call, batch_index), left, right); });
}

}  // namespace gpuworth::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gpuworth::cpu {

HWY_EXPORT(pairs_of_4x4);
HWY_EXPORT(rows_directly);
HWY_EXPORT(multiply_column_range);

namespace {

/// Less than this is done before a second thread could wake.
constexpr size_t min_terms_per_task = 1 << 16;
/// With more rows and columns than this, both operands are worth packing.
constexpr size_t max_direct_side = 400;
/// Up to this K, writing C costs more than reading either operand.
constexpr size_t max_shallow_depth = 64;

size_t count_terms(const Shape& shape) { return shape.m * shape.n * shape.k; }

void multiply_4x4_batch(const Call& call) {
  parallel_ranges(call.shape.batch, bytes_a_task(call.shape) / 64,
                  [&](size_t begin, size_t end) { HWY_DYNAMIC_DISPATCH(pairs_of_4x4)(call, begin, end); });
}

void multiply_row_by_row(const Call& call) {
  const Shape& shape = call.shape;
  parallel_ranges(shape.batch * shape.m, divide_up(least_bytes_to_share / 2, shape.n * shape.k),
                  [&](size_t begin, size_t end) { HWY_DYNAMIC_DISPATCH(rows_directly)(call, begin, end); });
}

void multiply_few_rows(const Call& call) {
  constexpr size_t max_width = 4096;
  const Shape& shape = call.shape;
  const size_t task_count = std::clamp<size_t>(shape.n * shape.k / (2 * min_terms_per_task), 1, thread_count());
  const size_t range_count = round_up(divide_up(shape.n, max_width), shape.batch == 1 ? task_count : 1);
  const size_t width = round_up(divide_up(shape.n, range_count), 16);
  const size_t ranges_per_product = divide_up(shape.n, width);
  parallel_ranges(shape.batch * ranges_per_product, std::max<size_t>(1, 2 * min_terms_per_task / (width * shape.k)),
                  [&](size_t begin, size_t end) {
                    for (size_t index = begin; index < end; ++index) {
                      const size_t left = index % ranges_per_product * width;
                      HWY_DYNAMIC_DISPATCH(multiply_column_range)(call, index / ranges_per_product, left,
                                                                  std::min(shape.n, left + width));
                    }
                  });
}

void multiply_packed_products(const Call& call) {
  parallel_ranges(call.shape.batch, divide_up(32 * min_terms_per_task, count_terms(call.shape)),
                  [&](size_t begin, size_t end) { multiply_pairs(call, begin, end); });
}

void multiply_with_shared_packing(const Call& call) {
  for (size_t index = 0; index < call.shape.batch; ++index) multiply_together(call, index);
}

/// Splits the batch into at most `task_count` tasks, and if it is short, each C along its longer side.
void multiply_in_direct_blocks(const Call& call, DirectOptions options, size_t task_count) {
  const Shape& shape = call.shape;
  const size_t goal = divide_up(task_count, shape.batch);
  const bool splits_columns = shape.n > shape.m && shape.n >= goal * direct_column_multiple;
  const size_t height = splits_columns ? shape.m : round_up(divide_up(shape.m, goal), direct_row_multiple);
  const size_t width = splits_columns ? round_up(divide_up(shape.n, goal), direct_column_multiple) : shape.n;
  const size_t blocks_per_product = divide_up(shape.m, height) * divide_up(shape.n, width);
  const size_t block_count = shape.batch * blocks_per_product;
  parallel_ranges(block_count, std::max<size_t>(1, block_count / task_count), [&](size_t begin, size_t end) {
    for (size_t index = begin; index < end; ++index) {
      const size_t top = splits_columns ? 0 : index % blocks_per_product * height;
      const size_t left = splits_columns ? index % blocks_per_product * width : 0;
      multiply_block_directly(call, index / blocks_per_product,
                              {top, std::min(shape.m, top + height), left, std::min(shape.n, left + width)}, options);
    }
  });
}

void add_direct_kernels(std::vector<NamedKernel>& kernels, const Shape& shape) {
  const size_t total_terms = shape.batch * count_terms(shape);
  std::vector<size_t> task_counts;
  if (thread_count() > 1 && total_terms >= 2 * min_terms_per_task)
    task_counts.push_back(std::clamp(total_terms / (16 * min_terms_per_task), size_t{1}, size_t{4}) * thread_count());
  if (task_counts.empty() || total_terms < 64 * min_terms_per_task) task_counts.push_back(1);

  std::vector<DirectOptions> all_options{{max_direct_depth, false}};
  if (shape.m > 2 * direct_row_multiple && shape.n > 16) all_options.push_back({max_direct_depth, true});
  // With few rows, B is the stream, and the prefetcher follows only a few of its rows at once.
  for (const size_t depth : {32, 8}) {
    if (shape.m <= 4 * depth && shape.k > depth && shape.n > direct_column_multiple)
      all_options.push_back({depth, false});
  }
  for (const size_t task_count : task_counts) {
    for (const DirectOptions options : all_options) {
      kernels.push_back({fmt::format("direct, depth {}{}{}", options.depth, options.packs_b ? ", B packed" : "",
                                     task_count == 1 ? ", one thread" : ""),
                         [=](const Call& call) { multiply_in_direct_blocks(call, options, task_count); }});
    }
  }
}

}  // namespace

// Entry point: lists the kernels that are plausible for a shape. They are timed at its first use.
std::vector<NamedKernel> list_matmul_kernels(const Shape& shape) {
  if (is_4x4(shape)) return {{"4x4", multiply_4x4_batch}};
  std::vector<NamedKernel> kernels;
  if (shape.m <= 12 && shape.n >= 64) kernels.push_back({"streaming B", multiply_few_rows});
  if (shape.n <= 2 || shape.k <= 2 || count_terms(shape) <= 4096)
    kernels.push_back({"row by row", multiply_row_by_row});
  if (std::min(shape.m, shape.n) <= max_direct_side || shape.k <= max_shallow_depth) add_direct_kernels(kernels, shape);
  if (std::min(shape.m, shape.n) < 16) return kernels;
  // Sharing one product costs the cores two barriers a slab, which only a large one repays.
  if (shape.batch < 4 * thread_count() && count_terms(shape) > 32 * min_terms_per_task)
    kernels.push_back({"packed, cores share each product", multiply_with_shared_packing});
  if (shape.batch >= thread_count() || kernels.empty())
    kernels.push_back({"packed, one core for each product", multiply_packed_products});
  // Where packing is cheap beside multiplying, it is the default: its speed depends least on the strides.
  if (std::min({shape.m, shape.n, shape.k}) > 2 * max_shallow_depth) std::ranges::rotate(kernels, kernels.end() - 1);
  return kernels;
}

}  // namespace gpuworth::cpu
#endif
