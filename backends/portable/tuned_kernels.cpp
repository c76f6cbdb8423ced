// Chooses each tuned kernel's launch within the device's limits, and binds it to its operation's arrays.

#include <bit>

#include "backends/gpu/gpu_device.h"
#include "backends/portable/blur_tuned.h"
#include "backends/portable/histogram_tuned.h"
#include "backends/portable/mandelbrot_tuned.h"
#include "backends/portable/nbody_tuned.h"
#include "backends/portable/operation_kernels.h"
#include "backends/portable/sum_tuned.h"
#include "backends/portable/transpose_tuned.h"
#include "core/operations/histogram/histogram.h"
#include "core/operations/sum/sum.h"
#include "core/operations/transpose/transpose.h"

namespace gpuworth::portable {
namespace {

/// Below this many rows or columns, most of a tile's threads would idle.
constexpr size_t min_tiled_side = 16;

uint32_t to_scalar(size_t value) { return static_cast<uint32_t>(value); }

bool is_on_gpu(const PassList& passes) { return passes.get_limits().kind == DeviceKind::gpu; }

size_t select_group_size(const PassList& passes, size_t preferred_size) {
  return std::min(preferred_size, std::bit_floor(passes.get_limits().max_threads));
}

ArrayHandle pad_to_vectors(ArrayHandle array) { return {array.data, gpu::round_up_to_vectors(array.byte_count)}; }

void add_tuned_transpose_passes(PassList& passes) {
  const Shape& shape = passes.get_shape();
  if (std::min(shape.m, shape.n) < min_tiled_side) return add_naive_transpose_passes(passes);
  // Where rows do not start on 32-byte sectors, a larger tile has fewer partial ones. Elsewhere it is slower on GL.
  const bool prefers_small_tile = is_on_gpu(passes) && shape.m % 8 == 0 && shape.n % 8 == 0;
  const size_t group_size = select_group_size(passes, prefers_small_tile ? 128 : 256);
  const bool fits_large_tile = group_size == 256 && passes.get_limits().max_shared_bytes >= 32 * kibibyte;
  const size_t side = is_on_gpu(passes) && fits_large_tile ? 64 : 32;
  passes.add_pass(make_tuned_transpose_kernel(side),
                  LaunchGrid{Range{divide_up(shape.m, side), divide_up(shape.n, side)}, Range{side, group_size / side}},
                  passes.get_input(0).as_input<uint32_t>(), passes.get_output().as_output<uint32_t>(),
                  to_scalar(shape.m), to_scalar(shape.n));
}

void add_tuned_sum_passes(PassList& passes) {
  // A CPU pays for each step of a group's reduction with a loop over all of its threads.
  const size_t group_size = select_group_size(passes, is_on_gpu(passes) ? 256 : 32);
  with_number_type(passes.get_shape().type, [&]<class T>(T) {
    size_t count = passes.get_shape().get_element_count();
    ArrayHandle terms = passes.get_input(0);
    do {
      const size_t group_count = divide_up(count, group_size * sum_vectors_per_thread * 4);
      const ArrayHandle sums =
          group_count == 1 ? passes.get_output() : passes.allocate_scratch(group_count * sizeof(T));
      passes.add_pass(make_tuned_sum_kernel<T>(), LaunchGrid{Range{group_count}, Range{group_size}},
                      pad_to_vectors(terms).as_input<T>(), sums.as_output<T>(), to_scalar(count));
      terms = sums;
      count = group_count;
    } while (count > 1);
  });
}

void add_tuned_histogram_passes(PassList& passes) {
  const Shape& shape = passes.get_shape();
  const size_t channels = size_of(shape.type);
  const size_t table_bytes = channels * histogram_bin_count * sizeof(uint32_t);
  // More than 4 copies would leave room for too few groups on a multiprocessor.
  const size_t copy_count =
      is_on_gpu(passes) ? std::min<size_t>(4, std::bit_floor(passes.get_limits().max_shared_bytes / table_bytes)) : 1;
  const size_t group_size = select_group_size(passes, 256);
  // Each group clears and adds up its counters, so it should count many more bytes than it has counters.
  constexpr size_t min_bytes_per_group = 16 * kibibyte;
  constexpr size_t max_group_count = 528;
  const size_t group_count = std::min(divide_up(shape.get_extent_bytes(), min_bytes_per_group), max_group_count);
  const ArrayHandle totals = passes.allocate_scratch(group_count * table_bytes);
  const ArrayHandle counts = passes.get_output();
  passes.add_pass(make_tuned_histogram_kernel(channels, copy_count), LaunchGrid{Range{group_count}, Range{group_size}},
                  pad_to_vectors(passes.get_input(0)).as_input<uint32_t>(), totals.as_output<uint32_t>(),
                  counts.as_output<uint32_t>(), to_scalar(shape.get_extent_bytes()));
  passes.add_pass(make_histogram_merge_kernel(),
                  Range{channels * histogram_bin_count, divide_up(group_count, histogram_groups_per_thread)},
                  totals.as_input<uint32_t>(), counts.as_inout<uint32_t>(), to_scalar(group_count));
}

void add_tuned_blur_passes(PassList& passes) {
  const Shape& shape = passes.get_shape();
  if (shape.n < min_tiled_side) return add_naive_blur_passes(passes);
  const size_t row_bytes = shape.get_row_bytes();
  const size_t row_words = divide_up(row_bytes, 4);
  constexpr size_t halo_words = size_t{2} * blur_halo_words;
  const size_t group_size = select_group_size(passes, std::min<size_t>(128, std::bit_ceil(row_words + halo_words)));
  // The rows are unrolled, and a CPU's compiler takes long over each.
  const BlurTiling tiling{to_scalar(size_of(shape.type)), is_on_gpu(passes) ? 12U : 4U, to_scalar(row_bytes % 4)};
  const Range groups{divide_up(row_words, group_size - halo_words), divide_up(shape.m, tiling.tile_rows)};
  passes.add_pass(make_tuned_blur_kernel(tiling), LaunchGrid{groups, Range{group_size}},
                  passes.get_input(0).as_input<uint32_t>(), passes.get_output().as_output<uint32_t>(),
                  passes.get_output().as_output<uint8_t>(), to_scalar(shape.m), to_scalar(row_bytes));
}

void add_tuned_mandelbrot_passes(PassList& passes) {
  const Shape& shape = passes.get_shape();
  passes.add_pass(make_tuned_mandelbrot_kernel(),
                  LaunchGrid::cover(Range{shape.n, shape.m}, Range{8, select_group_size(passes, 128) / 8}),
                  passes.get_input(0).as_input<float>(), passes.get_output().as_output<uint32_t>(), to_scalar(shape.m),
                  to_scalar(shape.n));
}

void add_tuned_nbody_passes(PassList& passes) {
  const size_t count = passes.get_shape().n;
  const size_t group_size = select_group_size(passes, is_on_gpu(passes) ? 128 : 32);
  const size_t groups_per_slice = divide_up(count, group_size * nbody_bodies_per_thread);
  const size_t tile_count = divide_up(count, group_size);
  const size_t target_group_count = is_on_gpu(passes) ? 2048 : 16;
  // This keeps a thread's loop iterations within what llvmpipe runs.
  const size_t max_tiles_per_slice = is_on_gpu(passes) ? tile_count : 2048;
  const size_t tiles_per_slice =
      std::min(divide_up(tile_count, divide_up(target_group_count, groups_per_slice)), max_tiles_per_slice);
  const size_t slice_count = divide_up(tile_count, tiles_per_slice);
  const ArrayHandle bodies = passes.get_input(0);
  const ArrayHandle partial = passes.allocate_scratch(slice_count * 3 * count * sizeof(float));
  passes.add_pass(make_tuned_nbody_kernel(is_on_gpu(passes) ? 8 : 2),
                  LaunchGrid{Range{groups_per_slice, slice_count}, Range{group_size}}, bodies.as_input<float>(),
                  partial.as_output<float>(), to_scalar(count), to_scalar(tiles_per_slice));
  passes.add_pass(make_nbody_advance_kernel(), Range{count}, bodies.as_input<float>(), partial.as_input<float>(),
                  passes.get_output().as_output<float>(), to_scalar(slice_count));
}

}  // namespace

std::span<const PortableKernel> get_tuned_kernels() {
  constexpr MethodRole tuned = MethodRole::tuned;
  static const std::vector<PortableKernel> kernels{
      {&transpose_operation, add_tuned_transpose_passes, "tuned", tuned,
       "A padded tile in shared memory makes both the reads and the writes coalesced."},
      {&sum_operation, add_tuned_sum_passes, "tuned", tuned,
       "One thread adds 32 elements, and a group reduces its threads' sums to one."},
      {&histogram_operation, add_tuned_histogram_passes, "tuned", tuned,
       "A group counts in shared memory, and a second pass adds up the groups."},
      {&blur_operation, add_tuned_blur_passes, "tuned", tuned,
       "Columns, then rows through shared memory, with two bytes in each instruction."},
      {&mandelbrot_operation, add_tuned_mandelbrot_passes, "tuned", tuned,
       "A warp is a compact tile, and tests its points after every 16 iterations."},
      {&nbody_operation, add_tuned_nbody_passes, "tuned", tuned,
       "Four bodies stay in a thread's registers, and the others pass through shared memory."}};
  return kernels;
}

}  // namespace gpuworth::portable
