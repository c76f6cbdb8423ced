// Transposes a tile at a time, straight from the file into the caller's memory.

#include <algorithm>

#include "core/base/parallel.h"
#include "core/base/units.h"
#include "core/io/matrix/matrix_file.h"
#include "core/problem/operands.h"

namespace gpuworth {
namespace {

/// All in elements. Reading through a gap this short is cheaper than a second read.
constexpr size_t short_gap = 256;
constexpr size_t tile_height = 2048;
constexpr size_t tile_size = 64 * kibibyte;

/// A block of the array, by its first element.
struct Box {
  size_t matrix;
  size_t row;
  size_t column;
  Extent size;
};

/// The largest box that starts at element `first` and holds only the `count` that follow in C order.
Box box_at(Extent whole, size_t first, size_t count) {
  const size_t area = whole.rows * whole.columns;
  Box box{first / area, first % area / whole.columns, first % whole.columns, {1, 1, whole.columns}};
  if (box.column > 0 || count < whole.columns) {
    box.size.columns = std::min(count, whole.columns - box.column);
  } else if (box.row > 0 || count < area) {
    box.size.rows = std::min(count / whole.columns, whole.rows - box.row);
  } else {
    box.size = {count / area, whole.rows, whole.columns};
  }
  return box;
}

/// The steps between rows and between columns of a tile, once it has been read with its short gaps.
struct Strides {
  Strides(Extent whole, Extent tile)
      : joins_rows(whole.batch - tile.batch <= short_gap),
        joins_columns(joins_rows && (whole.rows - tile.rows) * whole.batch <= short_gap),
        row(joins_rows ? whole.batch : tile.batch),
        column(row * (joins_columns ? whole.rows : tile.rows)) {}

  bool joins_rows;
  bool joins_columns;
  size_t row;
  size_t column;
};

/// `out` is where the tile's first element goes.
void copy_tile(const Source& stored, const Box& tile, uint32_t* out) {
  const Extent whole = stored.extent;
  const auto [batch, rows, columns] = tile.size;
  const Strides step(whole, tile.size);
  const size_t rows_a_read = step.joins_rows ? rows : 1;
  const size_t columns_a_read = step.joins_columns ? columns : 1;
  const size_t length = batch + (rows_a_read - 1) * step.row + (columns_a_read - 1) * step.column;
  std::vector<uint32_t> items(columns * step.column);
  for (size_t column = 0; column < columns; column += columns_a_read) {
    for (size_t row = 0; row < rows; row += rows_a_read) {
      stored.read(tile.matrix + whole.batch * (tile.row + row + whole.rows * (tile.column + column)),
                  std::as_writable_bytes(std::span(items).subspan(row * step.row + column * step.column, length)));
    }
  }
  for (size_t matrix = 0; matrix < batch; ++matrix) {
    for (size_t row = 0; row < rows; ++row) {
      uint32_t* line = out + (matrix * whole.rows + row) * whole.columns;
      for (size_t i = 0; i < columns; ++i) line[i] = items[matrix + row * step.row + i * step.column];
    }
  }
}

void copy_box(const Source& stored, const Box& box, uint32_t* out) {
  const Extent whole = stored.extent;
  Extent most{std::min(box.size.batch, tile_height), 1, 1};
  most.rows = std::clamp<size_t>(tile_height / Strides(whole, most).row, 1, box.size.rows);
  most.columns = std::clamp<size_t>(tile_size / Strides(whole, most).column, 1, box.size.columns);
  const Extent grid{divide_up(box.size.batch, most.batch), divide_up(box.size.rows, most.rows),
                    divide_up(box.size.columns, most.columns)};
  parallel_ranges(grid.elements(), 4, [&](size_t begin, size_t end) {
    for (size_t index = begin; index < end; ++index) {
      const size_t matrix = index / grid.columns / grid.rows * most.batch;
      const size_t row = index / grid.columns % grid.rows * most.rows;
      const size_t column = index % grid.columns * most.columns;
      const Extent size{std::min(most.batch, box.size.batch - matrix), std::min(most.rows, box.size.rows - row),
                        std::min(most.columns, box.size.columns - column)};
      copy_tile(stored, {box.matrix + matrix, box.row + row, box.column + column, size},
                out + (matrix * whole.rows + row) * whole.columns + column);
    }
  });
}

}  // namespace

Source from_column_major(Source stored) {
  Source source = stored;
  source.reads_on_every_core = true;
  source.read = [stored = std::move(stored)](size_t first, std::span<std::byte> into) {
    const size_t count = into.size() / sizeof(uint32_t);
    for (size_t done = 0; done < count;) {
      const Box box = box_at(stored.extent, first + done, count - done);
      copy_box(stored, box, data_as<uint32_t>(into) + done);
      done += box.size.elements();
    }
  };
  return source;
}

}  // namespace gpuworth
