#include "core/operations/exact_verification.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "core/operations/common.h"

namespace gpuworth {
namespace {

/// A transpose's reference then reads whole cache lines.
constexpr size_t min_reference_row_count = 16;
constexpr size_t min_reference_bytes = 64 * kibibyte;

std::vector<std::byte> compute_expected_rows(const Shape& shape, const Operands& operands, RowReference reference,
                                             Range rows) {
  const ArrayDescriptor output = describe_arrays(shape).outputs.front();
  std::vector<std::byte> expected(rows.size * output.extent.columns * size_of(output.type));
  reference(shape, operands, rows, expected);
  return expected;
}

std::string format_element_bytes(ElementType type, std::span<const std::byte> bytes) {
  if (is_pixel(type)) return fmt::format("#{:02x}", fmt::join(std::span(data_as<uint8_t>(bytes), size_of(type)), ""));
  return with_number_type(type, [&]<class T>(T) { return format_element(type, *data_as<T>(bytes)); });
}

}  // namespace

VerificationResult verify_exact_rows(const Shape& shape, const Operands& operands, RowReference reference,
                                     std::string_view noun) {
  const ArrayDescriptor output = describe_arrays(shape).outputs.front();
  const size_t element_bytes = size_of(output.type);
  const size_t column_count = output.extent.columns;
  const size_t row_bytes = column_count * element_bytes;
  const std::span<const std::byte> actual = operands.outputs[0];
  const size_t rows_per_task = std::max(min_reference_row_count, min_reference_bytes / row_bytes);
  const auto index = find_first(output.extent.rows, rows_per_task, [&](size_t begin, size_t end) {
    const std::vector<std::byte> expected = compute_expected_rows(shape, operands, reference, {begin, end - begin});
    const std::byte* first = &actual[begin * row_bytes];
    if (std::memcmp(expected.data(), first, expected.size()) == 0) return std::optional<size_t>();
    const std::byte* mismatch = std::mismatch(expected.begin(), expected.end(), first).second;
    return std::optional(static_cast<size_t>(mismatch - actual.data()) / element_bytes);
  });
  if (!index) return report_all_correct(output.extent.elements(), noun);

  const std::vector<std::byte> row = compute_expected_rows(shape, operands, reference, {*index / column_count, 1});
  return {false, 0,
          fmt::format("{}: expected {}, got {}", format_place(output.extent, *index),
                      format_element_bytes(output.type, std::span(row).subspan(*index % column_count * element_bytes)),
                      format_element_bytes(output.type, actual.subspan(*index * element_bytes))),
          index};
}

void find_exact_row_mismatches(const Shape& shape, const Operands& operands, RowReference reference, size_t row,
                               const ColumnListener& on_mismatch) {
  const size_t element_bytes = size_of(describe_arrays(shape).outputs.front().type);
  const std::vector<std::byte> expected = compute_expected_rows(shape, operands, reference, {row, 1});
  const std::byte* actual = &operands.outputs[0][row * expected.size()];
  for (size_t offset = 0; offset < expected.size(); offset += element_bytes) {
    if (std::memcmp(&expected[offset], actual + offset, element_bytes) != 0) on_mismatch(offset / element_bytes);
  }
}

}  // namespace gpuworth
