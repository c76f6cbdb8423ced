#pragma once

#include <span>

#include "backends/cuda/backend.h"
#include "backends/cuda/call.h"

/// What `cuda/tuned` chooses among.
namespace gpuworth::cuda {

Launcher matmul_4x4, matmul_short, matmul_coalesced, matmul_register_tiled;

/// These cut K into `slices`, for more blocks than C has tiles, and add up the slices' sums in order.
using SlicedLauncher = void(Call& call, size_t slices);
SlicedLauncher matmul_dots, matmul_by_mma, matmul_by_wgmma, matmul_thin;
/// What a block of `matmul_thin` needs.
size_t thin_shared_bytes();
/// Needs rows that start on 16-byte boundaries, and K of at most `tensor::max_unpacked_depth`.
Launcher matmul_by_wgmma_packing_inside;

/// The output is the sum of its `copies`, which lie one after another.
void add_slices(const Call& call, const void* copies, unsigned slices);

struct TileKernel {
  size_t rows;
  size_t columns;
  size_t threads;
  double efficiency;  ///< The share of a multiprocessor's multipliers that it keeps busy.
  SlicedLauncher* launch;
};
std::span<const TileKernel> tile_kernels();

/// f32 on Hopper's tensor cores in one launch. Needs M and K of at least 4.
struct FusedKernel {
  size_t short_side;  ///< A tile's columns, or its rows if `is_transposed`. Its other side is `tensor::tile_side`.
  void (*launch)(Call& call, bool is_transposed, size_t slice_count);
};
std::span<const FusedKernel> get_fused_kernels();

constexpr unsigned max_direct_warp_count = 16;
/// A direct kernel suits a C with at most this many rows or columns.
constexpr size_t max_direct_side = 8;

/// A kernel that stages nothing in shared memory, for a C with very few rows or columns.
struct DirectKernel {
  size_t rows;
  size_t columns;
  size_t warp_depth;  ///< The steps of K that a warp loads at once.
  void (*launch)(Call& call, size_t warp_count, size_t slice_count);
};
/// Those for few columns, by their columns, and then those for few rows, by their rows.
std::span<const DirectKernel> get_direct_kernels();

}  // namespace gpuworth::cuda
