#pragma once

// f32 in six BF16 products, with no pass before or after. A tile has 128 lines of the "long" operand and fewer of the
// "short" one. Where the long one is B, the sums are the transpose of C. A block is persistent, with four warpgroups:
//
//                 unsplit k-tiles   short lines                split k-tiles
//     loader ---> +---+---+---+---+ ----------> splitter ---> +---+---+---+ ---> two consumers (wgmma), each
//      (TMA)      +---+---+---+---+ -------------------------------------------> with 64 long lines, which it
//                                   long lines                                   splits in registers
//
// Limited by memory bandwidth for up to about 48 short lines, and then by the instructions that splitting takes.
//
// No line's maximum is known, so every element gets the full scale, which makes even subnormals exact. If that
// overflows, or an operand is not finite, a sum is not finite either, and the block reads the tile's operands again.
// Unless NaNs among them are the only possible cause, it repeats the tile in plain FP32.

#include <type_traits>

#include "backends/cuda/tensor/split_bf16.cuh"
#include "backends/cuda/tensor/stage_queue.cuh"
#include "backends/cuda/tensor/store_buffer.cuh"
#include "backends/cuda/tensor/unsplit_tile.cuh"
#include "backends/cuda/tensor/wgmma.cuh"
#include "core/base/units.h"

namespace gpuworth::cuda::tensor {

struct FusedParams {
  TensorMaps long_maps, short_maps;
  Product<float> product;
  unsigned depth;  ///< The sums of steps [s * depth, (s + 1) * depth) go to copy s of the output.
  unsigned work_tile_count;
  unsigned launch_id;
};

template <unsigned short_side, bool is_transposed>
class FusedBlock {
 public:
  static constexpr unsigned consumer_count = 2;
  static constexpr unsigned loader_warpgroup = consumer_count;
  static constexpr size_t max_shared_bytes = 227 * kibibyte;

  using LongTile = UnsplitTile<is_transposed ? Operand::b : Operand::a, tile_side>;
  using ShortTile = UnsplitTile<is_transposed ? Operand::a : Operand::b, short_side>;

 private:
  static constexpr unsigned consumer_thread_count = consumer_count * warpgroup_size;
  static constexpr unsigned consumer_warp_count = consumer_thread_count / warp_size;
  static constexpr unsigned splitter_warp_count = warpgroup_size / warp_size;

  using SplitStage = SmemTile<6, 64, short_side>;
  using Sums = Accumulator<float, short_side>;

  struct UnsplitStage {
    LongTile long_lines;
    ShortTile short_lines;
  };
  using WarpStoreBuffer =
      std::conditional_t<is_transposed, TransposingStoreBuffer<float, short_side>, StoreBuffer<float, short_side>>;
  using SplitQueue = StageQueue<SplitStage, (short_side > 96 ? 2 : 3)>;
  /// 512 bytes are left for its barriers and the rest.
  static constexpr size_t max_unsplit_bytes =
      max_shared_bytes - sizeof(SplitQueue) - consumer_warp_count * sizeof(WarpStoreBuffer) - 512;
  static constexpr unsigned unsplit_stage_count = max_unsplit_bytes / sizeof(UnsplitStage);
  using UnsplitQueue = StageQueue<UnsplitStage, unsplit_stage_count>;

 public:
  struct SharedStorage {
    SplitQueue split;
    UnsplitQueue unsplit;
    WarpStoreBuffer store_buffers[consumer_warp_count];
    unsigned nonfinite_mask;  ///< Bit i is for this block's work tiles i, i + 32, and so on.
  };

  __device__ FusedBlock(const FusedParams& params, SharedStorage& storage) : params_(params), storage_(storage) {
    if (threadIdx.x == 0) {
      storage.unsplit.init(residue_count, consumer_warp_count + splitter_warp_count);
      ptx::fence_for_async_readers();
    }
    if (threadIdx.x == warp_size) {
      storage.split.init(splitter_warp_count, consumer_warp_count);
      storage.nonfinite_mask = 0;
    }
    if (threadIdx.x / warpgroup_size == loader_warpgroup && threadIdx.x % warp_size == 0) {
      ptx::prefetch_tensor_map(&params.long_maps[threadIdx.x / warp_size % residue_count]);
      ptx::prefetch_tensor_map(&params.short_maps[threadIdx.x / warp_size % residue_count]);
    }
    __syncthreads();
  }

  /// Each warp loads the rows with one residue.
  __device__ void load_operands() {
    const unsigned warp = get_warp_in_warpgroup();
    if (threadIdx.x % warp_size != 0) return;
    for_each_work_tile([&](const WorkTile& tile, unsigned /*iteration*/) {
      for (unsigned step = 0; step < tile.depth; step += k_tile_depth, unsplit_state_.advance()) {
        storage_.unsplit.wait_until_empty(unsplit_state_);
        start_loading(tile, step, warp, unsplit_state_.index);
      }
    });
  }

  /// Of every 32 lines, each warp splits 16, over one half of the k-tile.
  __device__ void split_short_lines() {
    const unsigned warp = get_warp_in_warpgroup();
    for_each_work_tile([&](const WorkTile& tile, unsigned /*iteration*/) {
      for (unsigned step = 0; step < tile.depth; step += k_tile_depth) {
        SplitStage& split = storage_.split.wait_until_empty(split_state_);
        const UnsplitStage& unsplit = storage_.unsplit.wait_until_full(unsplit_state_);
#pragma unroll
        for (unsigned line = 0; line < short_side; line += 32) {
          const unsigned first_line = line + warp / 2 * 16;
          if (line + 32 > short_side && first_line >= short_side) break;
          split_lines(unsplit.short_lines, tile.short_source, line / 32, warp / 2 * 16, warp % 2,
                      [&](unsigned k_block, uint4 words) { ptx::store_matrices(split, first_line, k_block, words); });
        }
        ptx::fence_for_async_readers();
        storage_.split.full[split_state_.index].arrive_as_warp();
        storage_.unsplit.empty[unsplit_state_.index].arrive_as_warp();
        split_state_.advance();
        unsplit_state_.advance();
      }
    });
  }

  /// Returns whether any tile was repeated in plain FP32.
  __device__ bool multiply_tiles() {
    for_each_work_tile([&](const WorkTile& tile, unsigned iteration) {
      Sums sums = multiply_in_bf16(tile);
      float zero_or_nan = 0;
      for (float& sum : sums.at) {
        sum *= get_power_of_two(-2 * SplitBf16::full_scale_exponent);
        zero_or_nan += 0 * sum;
      }
      if (zero_or_nan != 0) atomicOr(&storage_.nonfinite_mask, 1U << iteration % 32);
      store_sums(tile, sums);
    });
    ptx::sync_threads<consumer_thread_count>();
    const unsigned nonfinite_mask = storage_.nonfinite_mask;
    if (nonfinite_mask == 0) return false;
    bool has_repeated = false;
    for_each_work_tile([&](const WorkTile& tile, unsigned iteration) {
      if ((nonfinite_mask >> iteration % 32 & 1) == 0 || !may_have_overflowed(tile)) return;
      store_sums(tile, multiply_in_fp32(tile));
      has_repeated = true;
    });
    return has_repeated;
  }

 private:
  /// One tile of C over one slice of K.
  struct WorkTile {
    float* output;  ///< Its matrix in the slice's copy of C.
    unsigned top, left, depth;
    TileSource long_source, short_source;
  };

  /// A warpgroup's products from one k-tile.
  struct Mma : AsynchronousMma {
    using Sums = FusedBlock::Sums;

    uint4 long_k_blocks[6];
    uint64_t short_descriptor;

    __device__ void multiply(Sums& sums, unsigned long_block, unsigned short_block, bool accumulate) const {
      ptx::wgmma(sums.at, long_k_blocks[long_block],
                 short_descriptor + SplitStage::get_offset(0, short_block * k_block_bytes) / 16, accumulate);
    }
    __device__ static void release_stage() {}
  };

  /// Consecutive work tiles share their long lines, which then come from memory once.
  __device__ void for_each_work_tile(auto visit) const {
    const Product<float>& product = params_.product;
    const unsigned short_count = blocks_for(is_transposed ? product.m : product.n, short_side);
    const unsigned long_count = blocks_for(is_transposed ? product.n : product.m, tile_side);
    for (unsigned iteration = 0, index = blockIdx.x; index < params_.work_tile_count; ++iteration, index += gridDim.x) {
      const unsigned short_line = index % short_count * short_side;
      const unsigned long_line = index / short_count % long_count * tile_side;
      const unsigned matrix = index / short_count / long_count;
      const unsigned batch_index = matrix % product.batch;
      const unsigned first_step = matrix / product.batch * params_.depth;
      visit(WorkTile{product.first.c + size_t{matrix} * product.m * product.n, is_transposed ? short_line : long_line,
                     is_transposed ? long_line : short_line, min(params_.depth, product.k - first_step),
                     LongTile::find_source(product, batch_index, long_line, first_step),
                     ShortTile::find_source(product, batch_index, short_line, first_step)},
            iteration);
    }
  }

  /// The shuffle tells the compiler that it is uniform.
  __device__ static unsigned get_warp_in_warpgroup() {
    return __shfl_sync(all_lanes, threadIdx.x / warp_size, 0) % (warpgroup_size / warp_size);
  }
  __device__ static unsigned get_first_long_line() { return threadIdx.x / warp_size * 16; }

  /// One thread calls this for each `residue`.
  __device__ void start_loading(const WorkTile& tile, unsigned step, unsigned residue, unsigned stage_index) {
    UnsplitStage& stage = storage_.unsplit.stages[stage_index];
    ptx::Barrier& full = storage_.unsplit.full[stage_index];
    full.arrive_expecting(LongTile::box_bytes + ShortTile::box_bytes);
    stage.long_lines.start_loading(params_.long_maps, tile.long_source, step, residue, full);
    stage.short_lines.start_loading(params_.short_maps, tile.short_source, step, residue, full);
  }

  /// Calls `consume(k_block, words)` with a thread's share of each part of 16 lines, over one half of a k-tile.
  __device__ static void split_lines(const auto& tile, const TileSource& source, unsigned line_group,
                                     unsigned first_line, unsigned half, auto consume) {
    // A half takes steps 0-7 and 16-23, or the others: with 16 adjacent steps, truncation costs more on data that
    // decays along K. Their order is free if both operands have it, and this one spreads the loads over the banks.
    const unsigned quarter = threadIdx.x % 4;
    float values[8];
#pragma unroll
    for (unsigned i = 0; i < 8; ++i) {
      const unsigned rotation = (quarter + i / 4 * 2 + i % 2) % 4;
      const unsigned quad = 2 * half + rotation / 2 * 4 + rotation % 2;
      values[i] = tile.get_element(source, line_group, first_line + Sums::get_row(i), quad, quarter) *
                  get_power_of_two(SplitBf16::full_scale_exponent);
    }
#pragma unroll
    for (unsigned part = 0; part < 3; ++part) consume(2 * part + half, SplitBf16::extract_part(values));
  }

  __device__ Sums multiply_in_bf16(const WorkTile& tile) {
    Sums total{};
    SplitBf16::Mainloop<Mma> mainloop;
    Mma mma;
    const auto split_long_lines = [&](unsigned half) {
      if (half == 0) storage_.unsplit.wait_until_full(unsplit_state_);
      split_lines(storage_.unsplit.stages[unsplit_state_.index].long_lines, tile.long_source, 0, get_first_long_line(),
                  half, [&](unsigned k_block, uint4 words) { mma.long_k_blocks[k_block] = words; });
      if (half == 0) return;
      storage_.unsplit.empty[unsplit_state_.index].arrive_as_warp();
      unsplit_state_.advance();
    };
    split_long_lines(0);
    for (unsigned step = 0; step < tile.depth; step += k_tile_depth, split_state_.advance()) {
      mma.short_descriptor = ptx::make_descriptor(storage_.split.wait_until_full(split_state_));
      mainloop.multiply_stage(mma, total, [&](unsigned half) {
        if (half == 0 || step + k_tile_depth < tile.depth) split_long_lines(1 - half);
      });
      storage_.split.empty[split_state_.index].arrive_as_warp();
    }
    mainloop.finish_total(total);
    return total;
  }

  /// Calls `visit(stage, step_count)` for each k-tile. The other warpgroups have finished, so the consumers load.
  __device__ void reload_operands(const WorkTile& tile, auto visit) {
    auto load_state = unsplit_state_;
    unsigned load_step = 0;
    const auto load_next_k_tile = [&] {
      if (threadIdx.x < warpgroup_size && threadIdx.x % warp_size == 0 && load_step < tile.depth)
        start_loading(tile, load_step, threadIdx.x / warp_size, load_state.index);
      __syncwarp();
      load_state.advance();
      load_step += k_tile_depth;
    };
#pragma unroll 1
    for (unsigned index = 0; index < unsplit_stage_count; ++index) load_next_k_tile();
    for (unsigned step = 0; step < tile.depth; step += k_tile_depth, unsplit_state_.advance()) {
      visit(storage_.unsplit.wait_until_full(unsplit_state_), min(k_tile_depth, tile.depth - step));
      ptx::sync_threads<consumer_thread_count>();
      load_next_k_tile();
    }
  }

  /// Returns false only if every sum that is not finite has a NaN among its terms.
  __device__ bool may_have_overflowed(const WorkTile& tile) {
    // Even scaled, 2^31 products of smaller elements have a finite sum.
    constexpr float limit = 0x1p32F;
    bool has_unsafe_element = false;
    reload_operands(tile, [&](const UnsplitStage& stage, unsigned step_count) {
      // Past the end of K, a NaN from the batch's next matrix propagates into the sums too.
      const auto check_element = [&](float value, bool is_past_end) {
        has_unsafe_element |= fabsf(value) >= limit || (is_past_end && isnan(value));
      };
      stage.long_lines.template for_each_element<consumer_thread_count>(step_count, check_element);
      stage.short_lines.template for_each_element<consumer_thread_count>(step_count, check_element);
    });
    return ptx::sync_threads_or<consumer_thread_count>(has_unsafe_element);
  }

  __device__ Sums multiply_in_fp32(const WorkTile& tile) {
    Sums total{};
    reload_operands(tile, [&](const UnsplitStage& stage, unsigned step_count) {
      Sums partial{};
#pragma unroll 1
      for (unsigned step = 0; step < step_count; ++step) {
#pragma unroll
        for (unsigned i = 0; i < Sums::count; ++i) {
          partial.at[i] +=
              stage.long_lines.get_element(tile.long_source, 0, get_first_long_line() + Sums::get_row(i), step / 4,
                                           step % 4) *
              stage.short_lines.get_element(tile.short_source, i / 16, Sums::get_column(i % 16), step / 4, step % 4);
        }
      }
      total.combine_with(partial, [](float& sum, float term) { sum += term; });
    });
    return total;
  }

  __device__ void store_sums(const WorkTile& tile, const Sums& sums) const {
    const unsigned first_line = get_first_long_line();
    storage_.store_buffers[threadIdx.x / warp_size].store_sums(
        params_.product, sums, tile.output, tile.top + (is_transposed ? 0 : LongTile::get_matrix_line(first_line)),
        tile.left + (is_transposed ? first_line : 0), [](unsigned line) {
          return is_transposed ? ShortTile::get_matrix_line(line) : LongTile::get_matrix_line(line);
        });
  }

  const FusedParams& params_;
  SharedStorage& storage_;
  typename SplitQueue::State split_state_;
  typename UnsplitQueue::State unsplit_state_;
};

}  // namespace gpuworth::cuda::tensor
