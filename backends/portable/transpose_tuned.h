// A group reads a square tile along the input's rows, and writes it along the output's rows, so both are coalesced. The
// turn happens in shared memory, where one extra element a row puts the elements of a column into different banks.
// Limited by memory bandwidth.

#pragma once

#include "gpuworth/kernel.h"

namespace gpuworth::portable {

/// A group is `side` threads wide. Its x index counts tiles down the input, and its y index across.
inline auto make_tuned_transpose_kernel(uint32_t side) {
  const auto body = [side](auto id, auto source, auto transposed, auto rows, auto columns) {
    const uint32_t pitch = side + 1;
    auto tile = shared_array<uint32_t>(id, side * pitch, "tile");
    const auto top = id.variable(id.group_x * side, "top");
    const auto left = id.variable(id.group_y * side, "left");

    // Clamped indices need no branch, so all of a thread's loads are in flight together.
    const auto source_column = id.variable(min(left + id.local_x, columns - 1), "source_column");
    for (uint32_t offset = 0; offset < side; offset += id.group_height) {
      const auto y = id.local_y + offset;
      tile[y * pitch + id.local_x] = source[min(top + y, rows - 1) * columns + source_column];
    }
    id.barrier();

    const auto row = id.variable(top + id.local_x, "row");
    for (uint32_t offset = 0; offset < side; offset += id.group_height) {
      const auto x = id.local_y + offset;
      const auto column = left + x;
      when(row < rows && column < columns, [&] { transposed[column * rows + row] = tile[id.local_x * pitch + x]; });
    }
  };
  return kernel("transpose", {"source", "transposed", "rows", "columns"}, body);
}

}  // namespace gpuworth::portable
