// The kernel of register_tile.cuh, with one tile size for every shape.

#include "backends/cuda/register_tile.cuh"

namespace gpuworth::cuda {

void matmul_register_tiled(Call& call) {
  with_product(call, [&](auto product) { launch_register_tiled<LargeTiling>(call, product, product.k); });
}

}  // namespace gpuworth::cuda
