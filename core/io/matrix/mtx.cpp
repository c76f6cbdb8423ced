#include "core/io/matrix/mtx.h"

#include "core/base/error.h"
#include "core/io/matrix/conversion.h"
#include "core/io/matrix/cut_number.h"
#include "core/io/matrix/text_numbers.h"
#include "core/problem/operands.h"

namespace gpuworth {
namespace {

/// The whole of a square matrix, from its lower triangle stored column by column.
Source from_triangle(const Source& stored, const MtxHeader& header) {
  const auto triangle = std::make_shared<HostMemory>(stored.bytes());
  stored.read_in_parallel(0, triangle->bytes());
  const bool is_skew = header.symmetry == Symmetry::skew;
  const size_t side = header.extent.rows;
  return {stored.name, stored.type, header.extent, [=](size_t first, std::span<std::byte> into) {
            const auto* values = data_as<uint32_t>(triangle->bytes());
            const size_t height = is_skew ? side - 1 : side;
            for (size_t i = 0; i < into.size() / sizeof(uint32_t); ++i) {
              const size_t row = (first + i) / side;
              const size_t column = (first + i) % side;
              const auto [left, down] = std::minmax(row, column);
              const size_t index = left * height - left * (left + 1) / 2 + down - (is_skew ? 1 : 0);
              uint32_t bits = is_skew && row == column ? 0 : values[index];
              if (is_skew && row < column) bits = std::bit_cast<uint32_t>(0 - std::bit_cast<float>(bits));
              data_as<uint32_t>(into)[i] = bits;
            }
          }};
}

Source read_array(const TextFile& body, const MtxHeader& header, ElementType type, Notices& notices) {
  // Several values a line could be in row-major order, which matters unless the matrix is a vector.
  const bool is_vector = header.extent.rows == 1 || header.extent.columns == 1;
  Source stored = read_numbers(body, {.width = is_vector ? 0U : 1U}, type, notices);
  require_declared_count(body, header, stored.extent.elements());
  if (header.symmetry != Symmetry::general) return from_triangle(stored, header);
  stored.extent = header.extent;
  return from_column_major(stored);
}

}  // namespace

MatrixFile open_matrix_market(const SharedFile& file, ElementType type) {
  const MtxHeader header = read_mtx_header(TextFile(file));
  if (header.symmetry == Symmetry::skew && type == ElementType::u32) {
    throw InputError("{}: a skew-symmetric matrix has negative values, so it {}", file->path(), does_not_fit(type));
  }
  return {header.extent, [=](Notices& notices) {
            const TextFile body(file, header.body_offset);
            Source source = (header.is_coordinate ? read_mtx_entries : read_array)(body, header, type, notices);
            require_whole_last_number(body, {});
            return source;
          }};
}

}  // namespace gpuworth
