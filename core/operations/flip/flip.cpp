#include "core/operations/flip/flip.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "core/base/units.h"
#include "core/operations/common.h"
#include "core/operations/size_conversions.h"

namespace gpuworth {
namespace {

ArrayDescriptors describe_flip_arrays(const Shape& shape) {
  return {{{"Input", shape.type, shape.get_extent()}}, {{"Output", shape.type, shape.get_extent()}}};
}

std::vector<Scalar> get_flip_scalars(const Partition& partition) {
  return {make_size_scalar("rows", partition.shape.m), make_size_scalar("row_bytes", partition.shape.get_row_bytes()),
          make_size_scalar("first_byte", partition.byte_ranges.inputs[0].offset % partition_alignment)};
}

std::vector<Partition> partition_image(const Shape& shape, size_t count) {
  const size_t row_bytes = shape.get_row_bytes();
  std::vector<Partition> partitions;
  for (const Range rows : split_aligned(shape.m, count, {row_bytes})) {
    Shape part = shape;
    part.m = rows.size;
    const Range source_rows{shape.m - rows.offset - rows.size, rows.size};
    partitions.push_back({part, {{to_byte_range(source_rows, row_bytes)}, {to_byte_range(rows, row_bytes)}}});
  }
  return partitions;
}

/// The expected and the actual bytes of an output row.
std::array<std::span<std::byte>, 2> get_flip_rows(const Shape& shape, const Operands& operands, size_t row) {
  const size_t row_bytes = shape.get_row_bytes();
  return {operands.inputs[0].subspan((shape.m - 1 - row) * row_bytes, row_bytes),
          operands.outputs[0].subspan(row * row_bytes, row_bytes)};
}

VerificationResult verify_flip(const Shape& shape, const Operands& operands, Subnormals /*subnormals*/) {
  const auto wrong_row = find_first(shape.m, divide_up(mebibyte, shape.get_row_bytes()), [&](size_t begin, size_t end) {
    for (size_t row = begin; row < end; ++row) {
      const auto [expected, actual] = get_flip_rows(shape, operands, row);
      if (std::memcmp(expected.data(), actual.data(), expected.size()) != 0) return std::optional(row);
    }
    return std::optional<size_t>();
  });
  if (!wrong_row) return report_all_correct(shape.get_element_count(), "pixel");

  const auto [expected, actual] = get_flip_rows(shape, operands, *wrong_row);
  const size_t channel_count = size_of(shape.type);
  const size_t column = (std::ranges::mismatch(expected, actual).in1 - expected.begin()) / channel_count;
  const auto format_pixel = [&](std::span<std::byte> row) {
    return fmt::format("#{:02x}",
                       fmt::join(std::span(data_as<uint8_t>(row) + column * channel_count, channel_count), ""));
  };
  return {false, 0,
          fmt::format("row {}, column {}: expected {}, got {}", *wrong_row, column, format_pixel(expected),
                      format_pixel(actual)),
          *wrong_row * shape.n + column};
}

void find_flip_mismatches(const Shape& shape, const Operands& operands, Subnormals /*subnormals*/, size_t row,
                          const ColumnListener& on_mismatch) {
  const size_t pixel_bytes = size_of(shape.type);
  const auto [expected, actual] = get_flip_rows(shape, operands, row);
  for (size_t column = 0; column < shape.n; ++column) {
    if (std::memcmp(&expected[column * pixel_bytes], &actual[column * pixel_bytes], pixel_bytes) != 0)
      on_mismatch(column);
  }
}

std::vector<EdgeCase> get_flip_edge_cases(const Shape& /*requested*/) {
  const OperationDescriptor* flip = &flip_operation;
  return {{{flip, ElementType::rgb8, 17, 33}},
          {{flip, ElementType::rgba8, 3, 257}},
          {{flip, ElementType::rgb8, 130, 5}},
          {{flip, ElementType::rgb8, 1101, 5}, "in chunks (first_byte not 0)", 3},
          {{flip, ElementType::rgb8}}};
}

}  // namespace

const OperationDescriptor flip_operation{
    .name = "flip",
    .title = "Flip",
    .result_noun = "flip",
    .shortcut_key = "f",
    .element_types = {ElementType::rgb8, ElementType::rgba8},
    .is_default_for_files = true,
    .size_syntax = "WIDTHxHEIGHT",
    .size_lengths = {2},
    .default_size = {3840, 2160},
    .self_test_size = {321, 123},
    .size_steps = get_image_size_steps(),
    .make_shape = make_image_shape,
    .make_shape_from_inputs =
        [](std::span<const Extent> images) { return Shape{.m = images[0].rows, .n = images[0].columns}; },
    .get_size = get_image_size,
    .describe_arrays = describe_flip_arrays,
    .get_scalars = get_flip_scalars,
    .count_flops = [](const Shape&) { return 0.0; },
    .partition = partition_image,
    .verify = verify_flip,
    .find_mismatches = find_flip_mismatches,
    .get_edge_cases = get_flip_edge_cases,
    .get_launch_extent = [](const Shape& shape) { return Extent{1, shape.m, shape.get_row_bytes()}; },
    .default_items_per_thread = 4,
};

}  // namespace gpuworth
