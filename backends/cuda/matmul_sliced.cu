// Ordinary multipliers, for shapes that would leave a 128x128 tile or the GPU mostly empty: the
// register-tiled kernel in other sizes, and plain dot products. Both can share K among several blocks.

#include <algorithm>
#include <array>
#include <bit>

#include "backends/cuda/chain.cuh"
#include "backends/cuda/matmul_kernels.h"
#include "backends/cuda/register_tile.cuh"
#include "backends/cuda/split_k.cuh"

namespace gpuworth::cuda {
namespace {

constexpr unsigned max_reduction_rows = 32;

/// Adds the slices' copies of the output. The rows of a block share the slices of `blockDim.x` elements. The loads of
/// a batch are all in flight at once, which a loop with a variable count would not achieve.
template <unsigned batch_size, class T>
__global__ void __launch_bounds__(max_reduction_rows* warp_size)
    add_slices_kernel(const T* copies, unsigned slice_count, unsigned count, T* c) {
  __shared__ T row_sums[max_reduction_rows * warp_size];
  wait_on_dependent_grids();
  const unsigned index = blockIdx.x * blockDim.x + threadIdx.x;
  T sum = 0;
#pragma unroll 1
  for (unsigned first = threadIdx.y * batch_size; first < slice_count; first += blockDim.y * batch_size) {
    T terms[batch_size];
#pragma unroll
    for (unsigned i = 0; i < batch_size; ++i)
      terms[i] = first + i < slice_count && index < count ? copies[size_t{first + i} * count + index] : 0;
#pragma unroll
    for (unsigned distance = batch_size / 2; distance > 0; distance /= 2) {
#pragma unroll
      for (unsigned i = 0; i < distance; ++i) terms[i] += terms[i + distance];
    }
    sum += terms[0];
  }
  if (blockDim.y > 1) {
    row_sums[threadIdx.y * blockDim.x + threadIdx.x] = sum;
    __syncthreads();
    if (threadIdx.y > 0) return;
    for (unsigned row = 1; row < blockDim.y; ++row) sum += row_sums[row * blockDim.x + threadIdx.x];
  }
  if (index < count) c[index] = sum;
}

/// A team of `lanes` threads computes one slice of one element of C.
template <unsigned lanes, class T>
__global__ void dots_kernel(Product<T> product, unsigned depth) {
  const unsigned count = product.batch * product.m * product.n;
  const unsigned team = blockIdx.x * (block_size / lanes) + threadIdx.x / lanes;
  const unsigned slice = team / count;
  // Teams past the end stay on, with nothing to add: all of a warp must reach each shuffle.
  const T sum = product.template warp_dot<lanes>(team % count, slice * depth, min(product.k, (slice + 1) * depth));
  if (threadIdx.x % lanes == 0 && slice < blocks_for(product.k, depth)) product.first.c[team] = sum;
}

template <class Tile>
void launch_tiles(Call& call, size_t slices) {
  call.kernel_variant = slices == 1 ? "register tiles" : "register tiles, K in slices";
  launch_split_k(call, slices,
                 [&](auto product, unsigned depth) { launch_register_tiled<Tile>(call, product, depth); });
}

template <class Tile>
constexpr TileKernel kernel_of(double efficiency) {
  return {Tile::rows, Tile::columns, Tile::threads, efficiency, launch_tiles<Tile>};
}

}  // namespace

void add_slices(const Call& call, const void* copies, unsigned slices) {
  const auto count = static_cast<unsigned>(call.shape.get_element_count());
  with_product(call, [&]<class T>(Product<T> product) {
    const auto kernel = slices <= 4   ? add_slices_kernel<4, T>
                        : slices <= 8 ? add_slices_kernel<8, T>
                                      : add_slices_kernel<16, T>;
    const unsigned row_count = std::min(blocks_for(slices, 16), max_reduction_rows);
    const unsigned width = std::max(block_size / std::bit_ceil(row_count), warp_size);
    launch_chained(call, kernel, {blocks_for(count, width), {width, row_count}}, static_cast<const T*>(copies), slices,
                   count, product.first.c);
  });
}

void matmul_dots(Call& call, size_t slices) {
  call.kernel_variant = "dot products";
  launch_split_k(call, slices, [&]<class T>(Product<T> product, unsigned depth) {
    const size_t teams = call.shape.get_element_count() * blocks_for(product.k, depth);
    const auto launch = [&](auto kernel, size_t lanes) {
      kernel<<<blocks_for(teams * lanes), block_size, 0, call.stream>>>(product, depth);
    };
    // A whole warp would spend a short sum on its shuffles.
    if (depth <= 128) return launch(dots_kernel<4, T>, 4);
    if (depth <= 512 && teams >= size_t{256} * call.gpu.multiProcessorCount) return launch(dots_kernel<8, T>, 8);
    launch(dots_kernel<warp_size, T>, warp_size);
  });
}

std::span<const TileKernel> tile_kernels() {
  static constexpr std::array kernels{
      kernel_of<LargeTiling>(0.66),
      kernel_of<Tiling<64, 64, 16, 8, 4>>(0.63),
      kernel_of<Tiling<32, 128, 16, 8, 4>>(0.61),
      kernel_of<Tiling<128, 32, 16, 8, 4>>(0.55),
      kernel_of<Tiling<32, 64, 16, 8, 4>>(0.55),
      kernel_of<Tiling<64, 80, 16, 8, 4>>(0.51),
      kernel_of<Tiling<16, 64, 16, 4, 4>>(0.51),
      kernel_of<Tiling<48, 128, 16, 8, 4>>(0.5),
      kernel_of<Tiling<128, 48, 16, 8, 4>>(0.49),
      kernel_of<Tiling<32, 32, 16, 4, 4>>(0.49),
      kernel_of<Tiling<32, 48, 16, 4, 4>>(0.44),
      kernel_of<Tiling<48, 32, 16, 4, 4>>(0.44),
      kernel_of<Tiling<32, 16, 16, 4, 4>>(0.39),
      kernel_of<Tiling<8, 128, 16, 4, 4>>(0.38),
      kernel_of<Tiling<64, 8, 16, 4, 4>>(0.29),
  };
  return kernels;
}

}  // namespace gpuworth::cuda
