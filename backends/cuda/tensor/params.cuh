#pragma once

#include "backends/cuda/tensor/tiles.cuh"

namespace gpuworth::cuda::tensor {

constexpr unsigned invalid_index = ~0U;

/// One tile of C, over one split-K slice.
struct WorkTile {
  unsigned batch_index, top, left, a_tile, b_tile, slice;
};

/// Steps [begin, end) of K.
struct KRange {
  unsigned begin, end;

  __device__ unsigned size() const { return end - begin; }
};

/// Partitions a product into work tiles. Where C has too few tiles to fill the GPU, K is split into slices,
/// each of which has its own partial output.
template <class T>
struct TileScheduler {
  Product<T> product;
  unsigned m_tiles, n_tiles, k_stages, split_k_slices, a_tile_count, b_tile_count;

  TileScheduler(const Product<T>& problem, unsigned max_slices)
      : product(problem),
        m_tiles(blocks_for(problem.m, tile_side)),
        n_tiles(blocks_for(problem.n, tile_side)),
        k_stages(blocks_for(problem.k, stage_depth)),
        split_k_slices(blocks_for(k_stages, blocks_for(k_stages, max_slices))),
        a_tile_count(m_tiles * (problem.a_stride == 0 ? 1 : problem.batch)),
        b_tile_count(n_tiles * (problem.b_stride == 0 ? 1 : problem.batch)),
        min_slice_stages_(k_stages / split_k_slices),
        short_slice_count_(split_k_slices - k_stages % split_k_slices) {}

  __host__ __device__ unsigned get_operand_tile_count() const { return a_tile_count + b_tile_count; }
  __host__ __device__ unsigned get_k_tile_count() const { return k_stages * (stage_depth / k_tile_depth); }
  __host__ __device__ unsigned get_work_tile_count() const { return split_k_slices * get_c_tile_count(); }
  __host__ __device__ unsigned get_output_size() const { return product.batch * product.m * product.n; }

  /// The longer slices come last, so that the one that K cuts short still has a full stage.
  __device__ KRange get_k_range(unsigned slice) const {
    const auto get_begin = [&](unsigned index) {
      return (index * min_slice_stages_ + index - min(index, short_slice_count_)) * stage_depth;
    };
    return {get_begin(slice), min(get_begin(slice + 1), product.k)};
  }
  __device__ unsigned get_slice(unsigned work_index) const { return work_index / get_c_tile_count(); }

  __device__ unsigned find_slice_of_step(unsigned step) const {
    const unsigned stage = step / stage_depth;
    return stage < short_slice_count_ * min_slice_stages_ ? stage / min_slice_stages_
                                                          : (stage + short_slice_count_) / (min_slice_stages_ + 1);
  }

  /// Where a work tile's matrix starts among the partial outputs.
  __device__ unsigned get_matrix_offset(const WorkTile& tile) const {
    return tile.slice * get_output_size() + tile.batch_index * product.m * product.n;
  }
  /// Likewise for one of its elements; `invalid_index` outside the matrix.
  __device__ unsigned get_output_index(const WorkTile& tile, unsigned row, unsigned column) const {
    const unsigned y = tile.top + row;
    const unsigned x = tile.left + column;
    return y < product.m && x < product.n ? get_matrix_offset(tile) + y * product.n + x : invalid_index;
  }

  __device__ OperandTile<T> get_operand_tile(unsigned index) const {
    if (index < a_tile_count) return {Operand::a, product.pair(index / m_tiles).a, index % m_tiles * tile_side, index};
    const unsigned b_index = index - a_tile_count;
    return {Operand::b, product.pair(b_index / n_tiles).b, b_index % n_tiles * tile_side, index};
  }

  /// Tiles are rasterized in groups of a few rows, so that concurrent blocks share operand tiles in the L2 cache.
  __device__ WorkTile get_work_tile(unsigned work_index) const {
    constexpr unsigned group_rows = 12;
    const unsigned slice = get_slice(work_index);
    const unsigned batch_index = work_index / (m_tiles * n_tiles) - slice * product.batch;
    const unsigned in_matrix = work_index % (m_tiles * n_tiles);
    const unsigned group_top = in_matrix / (group_rows * n_tiles) * group_rows;
    const unsigned height = min(group_rows, m_tiles - group_top);
    const unsigned row = group_top + in_matrix % (group_rows * n_tiles) % height;
    const unsigned column = in_matrix % (group_rows * n_tiles) / height;
    return {batch_index,
            row * tile_side,
            column * tile_side,
            (product.a_stride == 0 ? 0 : batch_index * m_tiles) + row,
            a_tile_count + (product.b_stride == 0 ? 0 : batch_index * n_tiles) + column,
            slice};
  }

 private:
  __host__ __device__ unsigned get_c_tile_count() const { return product.batch * m_tiles * n_tiles; }

  unsigned min_slice_stages_, short_slice_count_;
};

struct LineStatistics;
struct ProductStatistics;

/// The device memory with which f32 is scaled and checked. Every launch fills it anew.
struct F32Workspace {
  LineStatistics* lines;  ///< Indexed by operand tile, slice and line.
  /// Where sums are checked afterwards, each split-K slice of a line has its own statistics, which confines the
  /// effect of an outlier. Otherwise this is 1.
  unsigned line_slice_count;
  ProductStatistics* statistics;
  unsigned* recompute_list;  ///< Indices among the partial outputs.
  unsigned recompute_capacity;
};

/// What every kernel of a tensor-core product is given.
template <class T>
struct Params {
  TileScheduler<T> scheduler;
  /// The operand tiles that are split in a pass of their own.
  unsigned first_packed_tile, packed_tile_count;
  std::byte* packed_tiles;
  T* output;  ///< C, or the slices' partial outputs.
  F32Workspace workspace;

  template <class Scheme>
  __device__ typename Scheme::Tile* get_packed_tile(unsigned operand_tile, unsigned k_tile) const {
    return reinterpret_cast<typename Scheme::Tile*>(packed_tiles) +
           (size_t{operand_tile - first_packed_tile} * scheduler.get_k_tile_count() + k_tile);
  }
};

}  // namespace gpuworth::cuda::tensor
