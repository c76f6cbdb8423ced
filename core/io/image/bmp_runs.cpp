#include "core/base/error.h"
#include "core/base/units.h"
#include "core/io/image/bmp.h"

namespace gpuworth {

std::string expand_runs(const std::string& path, const BmpHeader& header, std::string_view data, size_t stride) {
  enum Escape : uint8_t { end_of_row, end_of_picture, jump };
  const size_t rows = header.extent.rows;
  std::string indices(rows * stride, '\0');  // Pixels that are jumped over take the palette's first colour.
  size_t row = 0;
  size_t column = 0;
  const auto take = [&](size_t count) {
    if (data.size() < count) throw InputError("{}: the BMP is cut short after {} of {} rows", path, row, rows);
    const auto* taken = reinterpret_cast<const uint8_t*>(data.data());
    data.remove_prefix(count);
    return taken;
  };
  // A run repeats one byte, so its `step` is 0. Some writers run on into the row's padding.
  const auto put = [&](size_t count, const uint8_t* bytes, size_t step) {
    if (column + count > round_up(header.extent.columns, 8)) {
      throw InputError("{}: the BMP is damaged: a run passes the end of its row", path);
    }
    for (size_t i = 0; i < count && column + i < stride; ++i) {
      const uint8_t byte = bytes[i * header.bits / 8 * step];
      indices[row * stride + column + i] =
          static_cast<char>(header.bits == 8 ? byte : byte >> (i % 2 == 0 ? 4 : 0) & 15);
    }
    column += count;
  };
  while (row < rows && (row + 1 < rows || column < header.extent.columns)) {
    const uint8_t* code = take(2);
    if (code[0] > 0) {
      put(code[0], &code[1], 0);
    } else if (code[1] == end_of_row) {
      ++row;
      column = 0;
    } else if (code[1] == end_of_picture) {
      break;
    } else if (code[1] == jump) {
      const uint8_t* distance = take(2);
      column += distance[0];
      row += distance[1];
    } else {
      put(code[1], take(divide_up(code[1] * header.bits, 16) * 2), 1);
    }
  }
  return indices;
}

}  // namespace gpuworth
