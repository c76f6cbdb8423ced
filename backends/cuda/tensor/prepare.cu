// The passes before the multiplication. Limited by memory bandwidth.

#include <algorithm>
#include <utility>

#include "backends/cuda/tensor/passes.cuh"
#include "core/base/units.h"

namespace gpuworth::cuda::tensor {
namespace {

constexpr unsigned k_tiles_per_summary_block = stage_depth / k_tile_depth;
constexpr unsigned max_reduce_threads = 1024;
constexpr unsigned summaries_per_batch = 4;

/// Unlike a memset, it lets the next kernel be launched early.
__global__ void clear_statistics_kernel(ProductStatistics* statistics) {
  wait_on_dependent_grids();
  *statistics = {};
}

/// Each warpgroup summarizes the lines of one k-tile. `summaries` is indexed by operand tile, k-tile and line.
__global__ void __launch_bounds__(k_tiles_per_summary_block* warpgroup_size)
    summarize_kernel(const __grid_constant__ Params<float> params, KTileSummary* summaries) {
  wait_on_dependent_grids();
  const TileScheduler<float>& scheduler = params.scheduler;
  const unsigned warpgroup = threadIdx.x / warpgroup_size;
  ThreadFragment<float> fragment;
  fragment.load(scheduler.product,
                scheduler.get_operand_tile(params.first_packed_tile + blockIdx.x / scheduler.k_stages),
                blockIdx.x % scheduler.k_stages * k_tiles_per_summary_block + warpgroup);
  KTileSummary own_summary;
#pragma unroll
  for (unsigned i = 0; i < 4; ++i) {
    const KTileSummary summary = summarize_line(fragment.at[i]);
    if (i == fragment.get_quarter()) own_summary = summary;
  }
  summaries[size_t{blockIdx.x} * blockDim.x + threadIdx.x] = own_summary;
  if (blockIdx.x == 0 && threadIdx.x == 0) *params.workspace.statistics = {};
}

/// The first warp of a block calls this, with zeros in the lanes that have no line.
__device__ void merge_statistics(const OperandStatistics& line, OperandStatistics& operand) {
  const unsigned maxima[]{reduce_max<warp_size>(line.negligible_count), reduce_max<warp_size>(line.range_deficit),
                          reduce_max<warp_size>(line.has_underflow), reduce_max<warp_size>(line.max_bits)};
  unsigned own_maximum = 0;
#pragma unroll
  for (unsigned i = 0; i < 4; ++i) own_maximum = threadIdx.x == i ? maxima[i] : own_maximum;
  if (own_maximum != 0) atomicMax(reinterpret_cast<unsigned*>(&operand) + threadIdx.x, own_maximum);
}

/// Each block reduces the summaries of `line_count` lines, at most a warp's size, over one slice.
template <unsigned line_count>
__global__ void __launch_bounds__(max_reduce_threads)
    reduce_kernel(const __grid_constant__ Params<float> params, const KTileSummary* summaries) {
  __shared__ unsigned max_exponents[line_count];
  __shared__ LineBounds line_bounds[line_count];
  const unsigned line = threadIdx.x % line_count;
  if (threadIdx.x < line_count) {
    max_exponents[line] = 0;
    line_bounds[line] = {};
  }
  __syncthreads();
  wait_on_dependent_grids();

  const unsigned slice_count = params.workspace.line_slice_count;
  const unsigned packed_tile = blockIdx.x / (tile_side / line_count) / slice_count;
  const unsigned slice = blockIdx.x / (tile_side / line_count) % slice_count;
  const unsigned tile_line = blockIdx.x % (tile_side / line_count) * line_count + line;
  const KRange range = slice_count == 1 ? KRange{0, params.scheduler.product.k} : params.scheduler.get_k_range(slice);
  summaries += size_t{packed_tile} * params.scheduler.get_k_tile_count() * tile_side + tile_line;
  const auto for_each_summary = [&](auto visit) {
    // Loads are issued in batches. Past the end, a k-tile of zeros changes nothing.
    const unsigned stride = blockDim.x / line_count;
    const unsigned end = blocks_for(range.end, k_tile_depth);
    for (unsigned first = range.begin / k_tile_depth + threadIdx.x / line_count; first < end;
         first += summaries_per_batch * stride) {
      KTileSummary batch[summaries_per_batch];
#pragma unroll
      for (unsigned i = 0; i < summaries_per_batch; ++i) {
        if (first + i * stride < end) batch[i] = summaries[size_t{first + i * stride} * tile_side];
      }
      for (const KTileSummary summary : batch) visit(summary);
    }
  };
  unsigned max_exponent = 0;
  for_each_summary([&](KTileSummary summary) { max_exponent = max(max_exponent, summary.get_max_exponent()); });
  atomicMax(&max_exponents[line], max_exponent);
  __syncthreads();

  const unsigned max_bits = max_exponents[line] << 23;
  LineBounds bounds{};
  for_each_summary([&](KTileSummary summary) { bounds.add_k_tile(summary, get_exponent(max_bits)); });
  atomicAdd(&line_bounds[line].min_large_count, bounds.min_large_count);
  atomicAdd(&line_bounds[line].min_significant_count, bounds.min_significant_count);
  atomicAdd(&line_bounds[line].max_underflow_count, bounds.max_underflow_count);
  __syncthreads();
  if (threadIdx.x >= warp_size) return;

  const unsigned operand_tile = params.first_packed_tile + packed_tile;
  OperandStatistics statistics{};
  if (threadIdx.x < line_count) {
    get_tile_lines(params.workspace, operand_tile, slice)[tile_line] = {0, 0, max_bits};
    statistics = line_bounds[line].get_statistics(range.size(), max_bits);
  }
  ProductStatistics& product = *params.workspace.statistics;
  merge_statistics(statistics, operand_tile < params.scheduler.a_tile_count ? product.a : product.b);
}

/// Each block packs one k-tile, starting with those that the summarize pass left in the cache.
template <Packing packing, class T>
__global__ void __launch_bounds__(warpgroup_size) pack_kernel(const __grid_constant__ Params<T> params) {
  // For f32, the preceding kernels are this product's own and write no operand, so the loads overlap them.
  constexpr bool loads_early = std::is_same_v<T, float>;
  if (!loads_early) wait_on_dependent_grids();
  const unsigned index = gridDim.x - 1 - blockIdx.x;
  const unsigned k_tile = index % params.scheduler.get_k_tile_count();
  const unsigned operand_tile = params.first_packed_tile + index / params.scheduler.get_k_tile_count();
  ThreadFragment<T> fragment;
  fragment.load(params.scheduler.product, params.scheduler.get_operand_tile(operand_tile), k_tile);
  if (loads_early) wait_on_dependent_grids();
  dispatch_scheme<packing>(params, [&]<class Scheme>(Scheme) {
    const unsigned slice = packing == Packing::both ? 0 : params.scheduler.find_slice_of_step(k_tile * k_tile_depth);
    typename Scheme::Packer packer(params, operand_tile, slice);
    packer.set_scales(fragment);
    packer.pack_fragment(fragment, *params.template get_packed_tile<Scheme>(operand_tile, k_tile));
    packer.store_statistics();
  });
}

template <unsigned line_count>
void launch_reduce(const Call& call, const Params<float>& params, const KTileSummary* summaries,
                   unsigned k_tile_count) {
  const unsigned threads_per_line =
      std::min(blocks_for(k_tile_count, summaries_per_batch), max_reduce_threads / line_count);
  const Grid grid{params.packed_tile_count * params.workspace.line_slice_count * (tile_side / line_count),
                  threads_per_line * line_count};
  launch_chained(call, reduce_kernel<line_count>, grid, params, summaries);
}

/// The first kernel is not chained, so all earlier work in the stream has finished when it starts.
void launch_statistics(const Call& call, const Params<float>& params, KTileSummary* summaries) {
  if (params.packed_tile_count == 0) {
    clear_statistics_kernel<<<1, 1, 0, call.stream>>>(params.workspace.statistics);
    return;
  }
  summarize_kernel<<<params.packed_tile_count * params.scheduler.k_stages, k_tiles_per_summary_block * warpgroup_size,
                     0, call.stream>>>(params, summaries);
  // Long lines are few, and need more blocks and more threads each.
  const unsigned k_tile_count = blocks_for(params.scheduler.get_k_tile_count(), params.workspace.line_slice_count);
  k_tile_count > 256 ? launch_reduce<8>(call, params, summaries, k_tile_count)
                     : launch_reduce<warp_size>(call, params, summaries, k_tile_count);
}

}  // namespace

template <class T>
Params<T> prepare_operands(Call& call, Packing packing, unsigned max_slices) {
  constexpr bool is_f32 = std::is_same_v<T, float>;
  Params<T> params{{product_of<T>(call), max_slices}};
  const TileScheduler<T>& scheduler = params.scheduler;
  params.first_packed_tile = packing == Packing::b_only ? scheduler.a_tile_count : 0;
  const unsigned end_tile = packing == Packing::a_only ? scheduler.a_tile_count : scheduler.get_operand_tile_count();
  params.packed_tile_count = packing == Packing::none ? 0 : end_tile - params.first_packed_tile;
  const size_t k_tile_count = size_t{params.packed_tile_count} * scheduler.get_k_tile_count();
  const size_t partial_count = size_t{scheduler.split_k_slices} * scheduler.get_output_size();
  // Recomputing one sum costs about as much as a few hundred elements of the FP32 kernel.
  const auto recompute_capacity = static_cast<unsigned>(partial_count / 512 + 64);
  const unsigned line_slice_count = packing == Packing::both ? 1 : scheduler.split_k_slices;

  size_t total_bytes = 0;
  const auto append = [&](size_t bytes) { return std::exchange(total_bytes, total_bytes + round_up(bytes, 256)); };
  append(k_tile_count * (is_f32 && packing == Packing::both ? sizeof(SplitBf16::Tile) : sizeof(BytePlanes::Tile)));
  const size_t partials_offset = append(scheduler.split_k_slices > 1 ? partial_count * sizeof(T) : 0);
  const size_t lines_offset = append(
      is_f32 ? size_t{scheduler.get_operand_tile_count()} * line_slice_count * tile_side * sizeof(LineStatistics) : 0);
  const size_t summaries_offset = append(is_f32 ? k_tile_count * tile_side * sizeof(KTileSummary) : 0);
  const size_t statistics_offset = append(sizeof(ProductStatistics));
  const size_t list_offset = append(is_f32 ? recompute_capacity * sizeof(unsigned) : 0);
  std::byte* memory = call.scratch->reserve(total_bytes);

  params.packed_tiles = memory;
  params.output =
      scheduler.split_k_slices > 1 ? reinterpret_cast<T*>(memory + partials_offset) : scheduler.product.first.c;
  params.workspace = {reinterpret_cast<LineStatistics*>(memory + lines_offset), line_slice_count,
                      reinterpret_cast<ProductStatistics*>(memory + statistics_offset),
                      reinterpret_cast<unsigned*>(memory + list_offset), recompute_capacity};
  if constexpr (is_f32) launch_statistics(call, params, reinterpret_cast<KTileSummary*>(memory + summaries_offset));
  if (k_tile_count > 0) {
    // The kernel does not depend on which single operand is packed.
    const auto kernel = packing == Packing::both ? pack_kernel<Packing::both, T> : pack_kernel<Packing::a_only, T>;
    launch_chained(call, kernel, {static_cast<unsigned>(k_tile_count), warpgroup_size}, params);
  }
  return params;
}

template Params<float> prepare_operands(Call&, Packing, unsigned);
template Params<uint32_t> prepare_operands(Call&, Packing, unsigned);

}  // namespace gpuworth::cuda::tensor
