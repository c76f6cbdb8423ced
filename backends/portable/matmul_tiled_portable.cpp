#include "backends/portable/matmul_tiled_portable.h"

#include "backends/portable/portable_methods.h"
#include "core/operations/matmul/matmul.h"

namespace gpuworth::portable {
namespace {

LaunchGrid choose_tile_grid(const Shape& shape, const gpu::GroupLimits& limits) {
  // A large tile on a thin matrix is mostly idle threads.
  for (size_t tile = std::min(shape.m, shape.n) <= 16 ? 8 : 32;; tile /= 2) {
    const LaunchGrid grid = LaunchGrid::cover(Range{shape.n, shape.m, shape.batch}, Range{tile, tile});
    if (tile == 1 || (tile * tile <= limits.max_threads && grid.get_thread_range().threads() <= max_operand_size))
      return grid;
  }
}

void add_tiled_matmul_passes(PassList& passes) {
  const Shape& shape = passes.get_shape();
  const auto to_u32 = [](size_t value) { return static_cast<uint32_t>(value); };
  with_number_type(shape.type, [&]<class T>(T) {
    passes.add_pass(make_tiled_matmul_kernel<T>(), choose_tile_grid(shape, passes.get_limits()),
                    passes.get_input(0).as_input<T>(), passes.get_input(1).as_input<T>(),
                    passes.get_output().as_output<T>(), to_u32(shape.m), to_u32(shape.n), to_u32(shape.k),
                    to_u32(get_a_stride(shape)), to_u32(get_b_stride(shape)));
  });
}

}  // namespace

const PortableKernel portable_tiled_matmul{
    .operation = &matmul_operation,
    .add_passes = add_tiled_matmul_passes,
    .name = "portable-tiled",
    .description = "Tiles in shared memory, written once as a C++ lambda with work-groups and barriers.",
    .source_path = "backends/portable/matmul_tiled_portable.h"};

}  // namespace gpuworth::portable
