#pragma once

#include "backends/cpu/matrices.h"

namespace gpuworth::cpu {

struct DirectOptions {
  size_t depth;  ///< The most steps of K that one pass over C takes.
  bool packs_b;  ///< Copies each strip of B into contiguous memory, which repays if many rows use it.
};

/// A rectangle of one product's C.
struct Block {
  size_t top;
  size_t bottom;
  size_t left;
  size_t right;
};

constexpr size_t max_direct_depth = 256;
/// A block is computed fastest if its edges are at multiples of these.
constexpr size_t direct_row_multiple = 6;
constexpr size_t direct_column_multiple = 64;

/// On the caller's thread.
void multiply_block_directly(const Call& call, size_t batch_index, Block block, DirectOptions options);

}  // namespace gpuworth::cpu
