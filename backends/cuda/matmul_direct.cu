// For a C with very few rows or columns, such as a matrix times a vector. Each element of the large operand is used
// only a few times, so it goes from global memory straight into registers. The threads of a block share the steps of
// K, which keeps many loads in flight with no second launch. Limited by the memory's bandwidth and latency.

#include <array>

#include "backends/cuda/split_k.cuh"

namespace gpuworth::cuda {
namespace {

/// `LanesAcross` adjacent lanes take adjacent columns of C; the other threads take other steps of K. So with 1, a warp
/// reads along a row of A, and with 32, along a row of B. A thread loads `Unroll` steps before it uses any.
template <unsigned Rows, unsigned ThreadColumns, unsigned LanesAcross, unsigned Unroll>
struct DirectTiling {
  static constexpr unsigned rows = Rows;
  static constexpr unsigned thread_columns = ThreadColumns;
  static constexpr unsigned lanes_across = LanesAcross;
  static constexpr unsigned columns = ThreadColumns * LanesAcross;
  static constexpr unsigned unroll = Unroll;
};

/// Block (x, y) adds `depth` steps of K, from y * depth, for tile x. Its sums go to copy y of the output.
template <class Tile, class T>
__global__ void __launch_bounds__(max_direct_warp_count* warp_size) direct_kernel(Product<T> product, unsigned depth) {
  extern __shared__ __align__(16) std::byte shared_bytes[];
  const auto warp_sums = reinterpret_cast<T(*)[Tile::rows][Tile::columns]>(shared_bytes);
  const auto corner = product.corner_of(blockIdx.x, Tile::rows, Tile::columns);
  const unsigned lane_column = threadIdx.x % Tile::lanes_across;
  const unsigned step_stride = blockDim.x / Tile::lanes_across;
  const unsigned end = min(product.k, (blockIdx.y + 1) * depth);

  // Indices outside the product are clamped, so that no load needs a predicate. What they load is not used.
  unsigned a_offsets[Tile::rows];
  unsigned b_offsets[Tile::thread_columns];
#pragma unroll
  for (unsigned i = 0; i < Tile::rows; ++i)
    a_offsets[i] = corner.pair * product.a_stride + min(corner.top + i, product.m - 1) * product.k;
#pragma unroll
  for (unsigned j = 0; j < Tile::thread_columns; ++j) {
    const unsigned column = corner.left + j * Tile::lanes_across + lane_column;
    b_offsets[j] = corner.pair * product.b_stride + min(column, product.n - 1);
  }

  T a_values[Tile::unroll][Tile::rows];
  T b_values[Tile::unroll][Tile::thread_columns];
  const auto load_steps = [&](unsigned start) {
#pragma unroll
    for (unsigned turn = 0; turn < Tile::unroll; ++turn) {
      const unsigned step = min(start + turn * step_stride, end - 1);
#pragma unroll
      for (unsigned i = 0; i < Tile::rows; ++i) a_values[turn][i] = __ldg(product.first.a + (a_offsets[i] + step));
#pragma unroll
      for (unsigned j = 0; j < Tile::thread_columns; ++j)
        b_values[turn][j] = __ldg(product.first.b + (b_offsets[j] + step * product.n));
    }
  };

  T sums[Tile::rows][Tile::thread_columns]{};
  unsigned start = blockIdx.y * depth + threadIdx.x / Tile::lanes_across;
  load_steps(start);
#pragma unroll 1
  while (start < end) {
#pragma unroll
    for (unsigned turn = 0; turn < Tile::unroll; ++turn, start += step_stride) {
#pragma unroll
      for (unsigned i = 0; i < Tile::rows; ++i) {
#pragma unroll
        for (unsigned j = 0; j < Tile::thread_columns; ++j) {
          if (start < end) sums[i][j] += a_values[turn][i] * b_values[turn][j];
        }
      }
    }
    // For the next iteration: within one, the compiler would wait for some loads before it issues the others.
    if (start < end) load_steps(start);
  }

#pragma unroll
  for (unsigned i = 0; i < Tile::rows; ++i) {
#pragma unroll
    for (unsigned j = 0; j < Tile::thread_columns; ++j) {
      const T sum = warp_sum<warp_size, Tile::lanes_across>(sums[i][j]);
      if (threadIdx.x % warp_size == lane_column)
        warp_sums[threadIdx.x / warp_size][i][j * Tile::lanes_across + lane_column] = sum;
    }
  }
  __syncthreads();
  T* const output = product.pair(corner.pair).c + size_t{blockIdx.y} * product.batch * product.m * product.n;
#pragma unroll 1
  for (unsigned index = threadIdx.x; index < Tile::rows * Tile::columns; index += blockDim.x) {
    const unsigned row = index / Tile::columns;
    const unsigned column = index % Tile::columns;
    if (corner.top + row >= product.m || corner.left + column >= product.n) continue;
    T sum = 0;
#pragma unroll 4
    for (unsigned warp = 0; warp < blockDim.x / warp_size; ++warp) sum += warp_sums[warp][row][column];
    output[(corner.top + row) * product.n + corner.left + column] = sum;
  }
}

template <class Tile>
void launch_direct(Call& call, size_t warp_count, size_t slice_count) {
  call.kernel_variant = slice_count == 1 ? "direct loads" : "direct loads, K in slices";
  launch_split_k(call, slice_count, [&]<class T>(Product<T> product, unsigned depth) {
    const dim3 grid(product.tile_count(Tile::rows, Tile::columns), blocks_for(product.k, depth));
    const size_t shared_bytes = warp_count * Tile::rows * Tile::columns * sizeof(T);
    direct_kernel<Tile><<<grid, warp_count * warp_size, shared_bytes, call.stream>>>(product, depth);
  });
}

template <unsigned... parameters>
constexpr DirectKernel make_direct_kernel() {
  using Tile = DirectTiling<parameters...>;
  return {Tile::rows, Tile::columns, warp_size / Tile::lanes_across * Tile::unroll, launch_direct<Tile>};
}

}  // namespace

std::span<const DirectKernel> get_direct_kernels() {
  static constexpr std::array kernels{
      make_direct_kernel<4, 1, 1, 4>(), make_direct_kernel<4, 2, 1, 4>(),  make_direct_kernel<8, 2, 2, 2>(),
      make_direct_kernel<8, 4, 2, 2>(), make_direct_kernel<1, 2, 32, 8>(), make_direct_kernel<2, 4, 8, 4>(),
      make_direct_kernel<4, 4, 8, 4>(), make_direct_kernel<8, 4, 8, 4>(),
  };
  return kernels;
}

}  // namespace gpuworth::cuda
