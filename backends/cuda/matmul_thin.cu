// The tensor cores, for a product that is nearly all one operand: a tall A, or a wide B. Packing that one
// would cost more than multiplying it, so only the other is packed, and the large one is read once.
//
//     large operand ---- unsplit elements -->  three stages in  --- split in registers --->  mma.sync
//     small operand ---- packed k-tiles ---->  shared memory    --- ldmatrix ------------->
//
// A warp multiplies 16 lines of the large operand by up to 128 of the small one. Where the large one is B,
// that makes the transpose of C. Limited by the instructions that splitting takes, and by the L2 cache's requests.

#include <algorithm>

#include "backends/cuda/matmul_kernels.h"
#include "backends/cuda/tensor/passes.cuh"
#include "backends/cuda/tensor/ptx.cuh"

namespace gpuworth::cuda {
namespace tensor {
namespace {

using PackedTile = SmemTile<4, 128>;

constexpr unsigned thin_stage_count = 3;
/// The small operand's lines are taken this many at a time, and only as far as it has any.
constexpr unsigned group_lines = 16;

/// Copies an operand tile into shared memory unsplit, a k-tile at a time. Copies move 16 aligned bytes, so a
/// row of the matrix may arrive with up to three elements before it and after it.
template <Operand operand, class T>
class StreamLoader {
  static constexpr bool is_a = operand == Operand::a;
  static constexpr unsigned row_count = is_a ? tile_side : k_tile_depth;
  static constexpr unsigned quads_per_row = (is_a ? k_tile_depth : tile_side) / 4 + 1;
  /// A multiple of four, so that all of a thread's rows have the same misalignment.
  static constexpr unsigned row_stride = block_size / quads_per_row / 4 * 4;

 public:
  struct alignas(16) Buffer {
    T elements[row_count][4 * quads_per_row];
  };

  __device__ StreamLoader(const Product<T>& product, const OperandTile<T>& source, unsigned first_step)
      : width_(is_a ? product.k : product.n),
        first_misalignment_(reinterpret_cast<size_t>(source.matrix) / sizeof(T) % 4) {
    const unsigned row = (is_a ? source.first_line : first_step) + get_thread_row();
    const int column =
        (is_a ? first_step : source.first_line) + get_thread_column() - get_misalignment(get_thread_row());
    next_ = source.matrix + row * width_ + column;
    rows_left_ = (is_a ? product.m : product.k) - row;
    columns_left_ = width_ - column;
  }

  __device__ void start_loading_next(Buffer& buffer) {
    if (get_thread_row() >= row_stride) return;
    const T* source = next_;
#pragma unroll
    for (unsigned row = 0; row < row_count; row += row_stride, source += size_t{row_stride} * width_) {
      if (row + row_stride > row_count && row + get_thread_row() >= row_count) break;
      ptx::start_copy(&buffer.elements[row + get_thread_row()][get_thread_column()], source,
                      static_cast<int>(row) < rows_left_ && columns_left_ > 0);
    }
    next_ += is_a ? k_tile_depth : size_t{k_tile_depth} * width_;
    (is_a ? columns_left_ : rows_left_) -= k_tile_depth;
  }

  __device__ T get_element(const Buffer& buffer, unsigned line, unsigned step) const {
    const unsigned row = is_a ? line : step;
    return (buffer.elements[row] + get_misalignment(row))[is_a ? step : line];
  }

 private:
  __device__ static unsigned get_thread_row() { return threadIdx.x / quads_per_row; }
  __device__ static unsigned get_thread_column() { return threadIdx.x % quads_per_row * 4; }
  __device__ unsigned get_misalignment(unsigned row) const { return (first_misalignment_ + row % 4 * width_) % 4; }

  unsigned width_;
  unsigned first_misalignment_;
  const T* next_;
  int rows_left_;
  int columns_left_;
};

template <Operand streamed, class T>
struct alignas(128) ThinStage {
  PackedTile small;
  typename StreamLoader<streamed, T>::Buffer large;
};

/// A warp's products from one k-tile, for one group of the small operand's lines.
template <class Scheme>
struct ThinMma : SynchronousMma {
  using Sums = Accumulator<typename Scheme::Element, group_lines>;

  const SplitFragment (&large)[2];
  uint4 small[4];

  __device__ ThinMma(const SplitFragment (&lines)[2], const PackedTile& tile, unsigned first_line) : large(lines) {
#pragma unroll
    for (unsigned k_block = 0; k_block < 4; ++k_block)
      small[k_block] = ptx::load_matrices(Operand::b, tile, first_line, k_block);
  }

  __device__ void multiply(Sums& sums, unsigned large_block, unsigned small_block, bool accumulate) const {
    if (!accumulate) sums = {};
    const unsigned word = 2 * large_block;
    const uint4 a{large[0].words[word], large[1].words[word], large[0].words[word + 1], large[1].words[word + 1]};
    ptx::mma<Scheme::mma_type>(sums.at, a, small[small_block]);
  }

  __device__ static void combine(Sums& sums, const Sums& other, auto operation) { sums.combine_with(other, operation); }
};

/// The step of K that must be a thread's element `i`, for its parts to meet those that ldmatrix hands it.
template <class Scheme>
__device__ unsigned get_matching_step(unsigned i) {
  constexpr unsigned parts = Scheme::parts_per_word;
  const auto get_step = [](unsigned index) {
    return ThreadFragment<typename Scheme::Element>::get_step(index / 8, index % 8);
  };
  return get_step(threadIdx.x % 4 * parts) + get_step(i / parts * 4 * parts + i % parts);
}

constexpr Packing get_packing(Operand streamed) { return streamed == Operand::a ? Packing::b_only : Packing::a_only; }

/// Finishes and stores a warp's 16 lines of the large operand, from `first_line`.
template <Operand streamed, class T>
__device__ void run_thin_epilogue(const Params<T>& params, const WorkTile& tile, unsigned first_line, auto& splitter,
                                  Accumulator<T, tile_side>& total) {
  constexpr bool is_tall = streamed == Operand::a;
  const TileScheduler<T>& scheduler = params.scheduler;
  const auto get_output_index = [&](unsigned i) {
    const unsigned large = first_line + total.get_row(i);
    const unsigned small = total.get_column(i);
    return scheduler.get_output_index(tile, is_tall ? large : small, is_tall ? small : large);
  };
  splitter.apply_epilogue(params, is_tall ? tile.b_tile : tile.a_tile, tile.slice, total, get_output_index);
  if constexpr (is_tall) {
    total.store(scheduler.product, params.output + scheduler.get_matrix_offset(tile), tile.top + first_line, tile.left);
  } else {
#pragma unroll
    for (unsigned i = 0; i < total.count; ++i) {
      if (const unsigned index = get_output_index(i); index != invalid_index) params.output[index] = total.at[i];
    }
  }
}

template <Operand streamed, class Scheme, class T>
__device__ void multiply_streaming(const Params<T>& params, ThinStage<streamed, T>* stages) {
  using Mma = ThinMma<Scheme>;
  constexpr bool is_tall = streamed == Operand::a;
  const Product<T>& product = params.scheduler.product;
  const WorkTile tile = params.scheduler.get_work_tile(blockIdx.x);
  const KRange range = params.scheduler.get_k_range(tile.slice);
  const std::byte* packed =
      params.template get_packed_tile<Scheme>(is_tall ? tile.b_tile : tile.a_tile, range.begin / k_tile_depth)->bytes +
      threadIdx.x * 16;
  const unsigned small_lines = min(tile_side, is_tall ? product.n - tile.left : product.m - tile.top);
  const unsigned first_line = threadIdx.x / warp_size * 16;
  const unsigned k_tile_count = blocks_for(range.size(), k_tile_depth);
  StreamLoader<streamed, T> loader(product, params.scheduler.get_operand_tile(is_tall ? tile.a_tile : tile.b_tile),
                                   range.begin);

  const auto start_loading = [&](unsigned k_tile) {
    if (k_tile < k_tile_count) {
      auto& stage = stages[k_tile % thin_stage_count];
      loader.start_loading_next(stage.large);
#pragma unroll
      for (unsigned offset = 0; offset < sizeof(PackedTile); offset += block_size * 16) {
        if (offset < small_lines * PackedTile::line_bytes)
          ptx::start_copy(stage.small.bytes + threadIdx.x * 16 + offset, packed + offset);
      }
      packed += sizeof(PackedTile);
    }
    ptx::close_copy_group();
  };

  Accumulator<T, tile_side> total{};
  typename Scheme::StreamSplitter splitter;
  wait_on_dependent_grids();
  for (unsigned k_tile = 0; k_tile + 1 < thin_stage_count; ++k_tile) start_loading(k_tile);
  for (unsigned k_tile = 0; k_tile < k_tile_count; ++k_tile) {
    ptx::wait_for_copies<thin_stage_count - 2>();
    __syncthreads();
    start_loading(k_tile + thin_stage_count - 1);
    const auto& stage = stages[k_tile % thin_stage_count];
    SplitFragment lines[2];
#pragma unroll
    for (unsigned line = 0; line < 2; ++line) {
      T values[8];
#pragma unroll
      for (unsigned i = 0; i < 8; ++i)
        values[i] = loader.get_element(stage.large, first_line + total.get_row(2 * line), get_matching_step<Scheme>(i));
      // What follows a row of A is the next row.
      if (is_tall && k_tile + 1 == k_tile_count) {
#pragma unroll
        for (unsigned i = 0; i < 8; ++i) {
          if (k_tile * k_tile_depth + get_matching_step<Scheme>(i) >= range.size()) values[i] = 0;
        }
      }
      lines[line] = splitter.split_next(line, values, total);
    }
#pragma unroll
    for (unsigned line = 0; line < tile_side; line += group_lines) {
      if (line >= small_lines) break;
      typename Scheme::template Mainloop<Mma> mainloop;
      mainloop.multiply_stage(Mma(lines, stage.small, line), reinterpret_cast<typename Mma::Sums&>(total.at[line / 2]));
    }
  }
  run_thin_epilogue<streamed>(params, tile, first_line, splitter, total);
}

template <Operand streamed, class T>
__global__ void __launch_bounds__(block_size, 2) thin_kernel(const __grid_constant__ Params<T> params) {
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 800
  extern __shared__ __align__(128) std::byte memory[];
  dispatch_scheme<get_packing(streamed)>(params, [&]<class Scheme>(Scheme) {
    multiply_streaming<streamed, Scheme>(params, reinterpret_cast<ThinStage<streamed, T>*>(memory));
  });
#endif
}

template <Operand streamed>
void launch_thin(Call& call, size_t slices) {
  run_pipeline(call, get_packing(streamed), slices, [&]<class T>(const Params<T>& params) {
    allow_shared_memory(call, thin_kernel<streamed, T>, thin_shared_bytes());
    launch_chained(call, thin_kernel<streamed, T>,
                   {params.scheduler.get_work_tile_count(), block_size, thin_shared_bytes()}, params);
  });
}

}  // namespace
}  // namespace tensor

size_t thin_shared_bytes() {
  using namespace tensor;
  return thin_stage_count * std::max(sizeof(ThinStage<Operand::a, float>), sizeof(ThinStage<Operand::b, float>));
}

void matmul_thin(Call& call, size_t slices) {
  using namespace tensor;
  call.kernel_variant = "tensor cores, one operand streamed";
  slices = std::max<size_t>(slices, blocks_for(call.shape.k, max_unpacked_depth));
  call.shape.m >= call.shape.n ? launch_thin<Operand::a>(call, slices) : launch_thin<Operand::b>(call, slices);
}

}  // namespace gpuworth::cuda
