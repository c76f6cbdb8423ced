#include "core/problem/preview.h"

#include <algorithm>
#include <array>
#include <bit>

#include "core/base/parallel.h"
#include "core/base/units.h"

namespace gpuworth {
namespace {

constexpr size_t widest_picture = 1280;
constexpr size_t tallest_picture = 720;
constexpr size_t largest_matrix_side = 128;

void average_row(const Source& source, Preview& preview, size_t row) {
  const size_t channels = size_of(source.type);
  const size_t height = preview.source_row(row + 1) - preview.source_row(row);
  std::vector<uint8_t> line(source.extent.columns * channels);
  std::vector<uint32_t> column_sums(line.size());
  for (size_t y = 0; y < height; ++y) {
    source.read((preview.source_row(row) + y) * source.extent.columns, std::as_writable_bytes(std::span(line)));
    for (size_t i = 0; i < line.size(); ++i) column_sums[i] += line[i];
  }
  for (size_t column = 0, left = 0; column < preview.columns; ++column) {
    const size_t right = preview.source_column(column + 1);
    const size_t area = height * (right - left);
    std::array<uint8_t, 4> pixel{0, 0, 0, 255};
    for (size_t channel = 0; channel < channels; ++channel) {
      size_t sum = area / 2;
      for (size_t x = left; x < right; ++x) sum += column_sums[x * channels + channel];
      pixel[channel] = static_cast<uint8_t>(sum / area);
    }
    preview.cells[row * preview.columns + column] = std::bit_cast<uint32_t>(pixel);
    left = right;
  }
}

void sample_row(const Source& source, Preview& preview, size_t row) {
  for (size_t column = 0; column < preview.columns; ++column) {
    source.read(preview.source_row(row) * source.extent.columns + preview.source_column(column),
                std::as_writable_bytes(std::span(&preview.cells[row * preview.columns + column], 1)));
  }
}

}  // namespace

double Preview::value(size_t cell) const {
  if (type == ElementType::u32) return cells[cell];
  return std::bit_cast<float>(cells[cell]);
}

SharedPreview make_preview(const Source& source) {
  const Extent extent = source.extent;
  Preview preview{source.type,
                  extent,
                  std::min(extent.rows, largest_matrix_side),
                  std::min(extent.columns, largest_matrix_side),
                  {}};
  if (is_pixel(source.type)) {
    const size_t shrink = std::max(divide_up(extent.columns, widest_picture), divide_up(extent.rows, tallest_picture));
    preview.rows = divide_up(extent.rows, shrink);
    preview.columns = divide_up(extent.columns, shrink);
  }
  preview.cells.resize(preview.rows * preview.columns);
  const auto fill_row = is_pixel(source.type) ? average_row : sample_row;
  parallel_ranges(preview.rows, 32, [&](size_t begin, size_t end) {
    for (size_t row = begin; row < end; ++row) fill_row(source, preview, row);
  });
  return std::make_shared<const Preview>(std::move(preview));
}

}  // namespace gpuworth
