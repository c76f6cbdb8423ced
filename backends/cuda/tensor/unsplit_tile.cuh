#pragma once

#include "backends/cuda/tensor/ptx.cuh"
#include "backends/cuda/tensor_maps.h"

namespace gpuworth::cuda::tensor {

/// Where a tile starts in its operand, whose batch counts as one matrix of `width` columns.
struct TileSource {
  unsigned row, column, width;
};

/// A k-tile of `line_count` f32 lines in shared memory, which the TMA loads as one box for each residue of the rows.
/// So A's lines are permuted. A box must start on a 16-byte boundary, so its rows arrive with up to three elements
/// before them. Past the end of K, A has zeros, and B has zeros or the batch's next matrix.
template <Operand operand, unsigned line_count>
class alignas(128) UnsplitTile {
  static constexpr bool is_a = operand == Operand::a;
  static constexpr unsigned box_row_count = (is_a ? line_count : k_tile_depth) / residue_count;
  static constexpr unsigned box_width = (is_a ? k_tile_depth : line_count) + 4;

 public:
  static constexpr unsigned box_bytes = box_row_count * box_width * sizeof(float);

  static TensorMaps make_maps(const Product<float>& product) {
    const size_t matrix_count = (is_a ? product.a_stride : product.b_stride) == 0 ? 1 : product.batch;
    return make_tensor_maps(is_a ? product.first.a : product.first.b, matrix_count * (is_a ? product.m : product.k),
                            is_a ? product.k : product.n, box_row_count, box_width);
  }

  /// `first_line` and `first_step` are multiples of four.
  __device__ static TileSource find_source(const Product<float>& product, unsigned batch_index, unsigned first_line,
                                           unsigned first_step) {
    const unsigned matrix = (is_a ? product.a_stride : product.b_stride) == 0 ? 0 : batch_index;
    return is_a ? TileSource{matrix * product.m + first_line, first_step, product.k}
                : TileSource{matrix * product.k + first_step, first_line, product.n};
  }

  /// Starts loading the rows with that `residue` in the tile, for the k-tile that is `step` steps after `source`.
  __device__ void start_loading(const TensorMaps& maps, const TileSource& source, unsigned step, unsigned residue,
                                ptx::Barrier& full_barrier) {
    const unsigned row = source.row + residue;
    const unsigned x = (row % residue_count * source.width + source.column) / 4 * 4;
    ptx::copy_box(boxes_[residue].elements, &maps[row % residue_count], x + (is_a ? step : 0),
                  row / residue_count + (is_a ? 0 : step / residue_count), full_barrier);
  }

  /// The element of line 32 * `line_group` + `line`, at step 4 * `quad` + `step_in_quad` of the k-tile. The sums are
  /// left to this function so that their constant terms become immediate offsets.
  __device__ float get_element(const TileSource& source, unsigned line_group, unsigned line, unsigned quad,
                               unsigned step_in_quad) const {
    const unsigned residue = is_a ? get_residue(line) : step_in_quad;
    const float* box = boxes_[residue].elements + (source.row + residue) * source.width % 4;
    if (!is_a) return (box + quad * box_width + line)[32 * line_group];
    return (box + get_box_row(line) * box_width + 4 * quad + step_in_quad)[32 / residue_count * box_width * line_group];
  }

  /// The block's first `thread_count` threads share the calls of `visit(value, is_past_end)` for all that was loaded.
  /// `is_past_end` marks B's rows from `step_count` on.
  template <unsigned thread_count>
  __device__ void for_each_element(unsigned step_count, auto visit) const {
    constexpr unsigned threads_per_box = thread_count / residue_count;
    const unsigned residue = threadIdx.x / threads_per_box;
    const auto* quads = reinterpret_cast<const Quad<float>*>(boxes_[residue].elements);
    for (unsigned index = threadIdx.x % threads_per_box; index < box_bytes / sizeof *quads; index += threads_per_box) {
      const Quad<float> quad = quads[index];
      const bool is_past_end = !is_a && index / (box_width / 4) * residue_count + residue >= step_count;
      for (const float value : quad.at) visit(value, is_past_end);
    }
  }

  /// Which of the matrix's lines, counted from the tile's first, is `line` here.
  __device__ static unsigned get_matrix_line(unsigned line) {
    return is_a ? get_box_row(line) * residue_count + get_residue(line) : line;
  }

 private:
  /// So many consecutive lines of A come from one box. Eight then lie in different banks.
  static constexpr unsigned run_length = line_count % 32 == 0 ? 8 : 4;

  __device__ static unsigned get_residue(unsigned line) { return line / run_length % residue_count; }
  __device__ static unsigned get_box_row(unsigned line) {
    return line / (run_length * residue_count) * run_length + line % run_length;
  }

  struct alignas(128) Box {
    float elements[box_row_count * box_width];
  };

  Box boxes_[residue_count];
};

}  // namespace gpuworth::cuda::tensor
