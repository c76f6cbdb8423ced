#pragma once

namespace gpuworth::cuda::tensor {

/// A block computes a square tile of C.
constexpr unsigned tile_side = 128;
/// Operands are split and stored in k-tiles of this many steps of K.
constexpr unsigned k_tile_depth = 32;
/// The steps of K in the deepest pipeline stage. K is padded, and split among blocks, in multiples of this.
constexpr unsigned stage_depth = 2 * k_tile_depth;
/// A block that splits an f32 operand itself counts small elements in 16 bits, so it takes no more steps of K.
constexpr unsigned max_unpacked_depth = 1 << 17;

}  // namespace gpuworth::cuda::tensor
