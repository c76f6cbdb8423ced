#pragma once

// u32 on the int8 tensor cores. With a = sum of a_i * 256^i, and b likewise,
//
//     a * b = w0 + 256 * (w1 + 256 * (w2 + 256 * w3))   modulo 2^32,   where w_s = sum of a_i * b_(s-i),
//
// which is ten of the sixteen byte products. The accumulators wrap, so the result is exact.

#include "backends/cuda/tensor/params.cuh"

namespace gpuworth::cuda::tensor {

struct BytePlanes {
  using Element = uint32_t;
  using Tile = SmemTile<4, 128>;
  static constexpr MmaType mma_type = MmaType::u8;
  static constexpr unsigned k_tiles_per_stage = 2;
  static constexpr unsigned parts_per_word = 4;

  __device__ static SplitFragment split_elements(const uint32_t (&values)[8]) {
    SplitFragment parts;
#pragma unroll
    for (unsigned i = 0; i < 8; ++i) {
      const uint32_t* quad = values + i % 2 * 4;
      const unsigned selector = i / 2 | (4 + i / 2) << 4;
      parts.words[i] =
          __byte_perm(__byte_perm(quad[0], quad[1], selector), __byte_perm(quad[2], quad[3], selector), 0x5410);
    }
    return parts;
  }

  /// Splits a thread's fragments of one operand tile.
  struct Packer {
    __device__ Packer(const Params<uint32_t>& /*params*/, unsigned /*operand_tile*/, unsigned /*slice*/) {}
    __device__ static void set_scales(const ThreadFragment<uint32_t>& /*first*/) {}

    __device__ static void pack_fragment(const ThreadFragment<uint32_t>& fragment, Tile& tile) {
#pragma unroll
      for (unsigned i = 0; i < 4; ++i) {
        const SplitFragment parts = split_elements(fragment.at[i]);
#pragma unroll
        for (unsigned plane = 0; plane < 4; ++plane) {
          tile.store(fragment.get_line(i), plane, fragment.get_quarter() * 8,
                     uint2{parts.words[2 * plane], parts.words[2 * plane + 1]});
        }
      }
    }
    __device__ static void store_statistics() {}
  };

  /// Splits the two lines of a thread's accumulator as they are read.
  struct StreamSplitter {
    __device__ static SplitFragment split_next(unsigned /*line*/, const uint32_t (&values)[8], auto& /*sums*/) {
      return split_elements(values);
    }
    __device__ static void apply_epilogue(const Params<uint32_t>& /*params*/, unsigned /*packed_tile*/,
                                          unsigned /*slice*/, auto& /*sums*/, auto /*get_output_index*/) {}
  };

  template <class Mma>
  struct Mainloop {
    typename Mma::Sums partial{};

    __device__ void multiply_stage(const Mma& mma, typename Mma::Sums& total) {
#pragma unroll
      for (unsigned weight = 3; weight > 0; --weight) {
        mma.begin_batch(partial);
#pragma unroll
        for (unsigned i = 0; i <= weight; ++i) mma.multiply(partial, i, weight - i, weight < 3 || i > 0);
        if (weight == 1) break;
        mma.commit_batch();
        mma.wait_for_batches(partial);
        Mma::combine(partial, partial, [](uint32_t& sum, uint32_t) { sum <<= 8; });
      }
      mma.multiply(total, 0, 0, true);
      mma.commit_batch();
      mma.wait_for_batches(partial, total);
      mma.release_stage();
      Mma::combine(total, partial, [](uint32_t& sum, uint32_t higher) { sum += higher << 8; });
    }
    __device__ static void finish_total(typename Mma::Sums& /*total*/) {}
  };

  __device__ static void apply_epilogue(const Params<uint32_t>& /*params*/, const WorkTile& /*tile*/, unsigned /*top*/,
                                        unsigned /*left*/, auto& /*sums*/) {}
};

}  // namespace gpuworth::cuda::tensor
