#include "core/operations/blur/blur.h"

#include <algorithm>

#include "core/operations/common.h"
#include "core/operations/exact_verification.h"
#include "core/operations/size_conversions.h"

namespace gpuworth {
namespace {

/// Integer sums are exact, so filtering columns and then rows equals the 25-term definition.
void compute_blurred_rows(const Shape& shape, const Operands& operands, Range rows, std::span<std::byte> expected) {
  const size_t channel_count = size_of(shape.type);
  const size_t row_bytes = shape.get_row_bytes();
  const size_t margin = 2 * channel_count;
  std::vector<uint16_t> padded_sums(row_bytes + 2 * margin);
  uint16_t* sums = padded_sums.data();
  for (size_t row = 0; row < rows.size; ++row) {
    std::ranges::fill(padded_sums, 0);
    for (size_t tap = 0; tap < blur_weights.size(); ++tap) {
      const size_t source_row = std::clamp<size_t>(rows.offset + row + tap, 2, shape.m + 1) - 2;
      const uint8_t* source = data_as<uint8_t>(operands.inputs[0]) + source_row * row_bytes;
      for (size_t i = 0; i < row_bytes; ++i) sums[margin + i] += blur_weights[tap] * source[i];
    }
    for (size_t i = 0; i < margin; ++i) {
      sums[i] = sums[margin + i % channel_count];
      sums[margin + row_bytes + i] = sums[margin + row_bytes - channel_count + i % channel_count];
    }
    uint8_t* output = data_as<uint8_t>(expected) + row * row_bytes;
    for (size_t i = 0; i < row_bytes; ++i) {
      uint16_t total = 128;
      for (size_t tap = 0; tap < blur_weights.size(); ++tap) total += blur_weights[tap] * sums[i + tap * channel_count];
      output[i] = static_cast<uint8_t>(total >> 8);
    }
  }
}

std::vector<EdgeCase> get_blur_edge_cases(const Shape& /*requested*/) {
  const OperationDescriptor* blur = &blur_operation;
  return {{{blur, ElementType::rgb8, 17, 33}},
          {{blur, ElementType::rgba8, 3, 257}},
          {{blur, ElementType::rgb8, 130, 2}},
          {{blur, ElementType::rgb8}}};
}

}  // namespace

const OperationDescriptor blur_operation{
    .name = "blur",
    .title = "Blur",
    .result_noun = "blur",
    .runs_by_default = false,
    .element_types = {ElementType::rgb8, ElementType::rgba8},
    .size_syntax = "WIDTHxHEIGHT",
    .size_lengths = {2},
    .default_size = {1920, 1080},
    .self_test_size = {321, 123},
    .size_steps = get_image_size_steps(),
    .make_shape = make_image_shape,
    .make_shape_from_inputs = make_shape_from_one_array,
    .get_size = get_image_size,
    .describe_arrays =
        [](const Shape& shape) {
          return ArrayDescriptors{{{"Input", shape.type, shape.get_extent()}},
                                  {{"Output", shape.type, shape.get_extent()}}};
        },
    .get_scalars =
        [](const Partition& partition) {
          const Shape& shape = partition.shape;
          return std::vector{make_size_scalar("rows", shape.m), make_size_scalar("row_bytes", shape.get_row_bytes()),
                             make_size_scalar("channels", size_of(shape.type))};
        },
    .count_flops = [](const Shape&) { return 0.0; },
    .count_terms_per_output = [](const Shape&) { return blur_weights.size() * blur_weights.size(); },
    .verify = [](const Shape& shape, const Operands& operands,
                 Subnormals) { return verify_exact_rows(shape, operands, compute_blurred_rows, "pixel"); },
    .find_mismatches = find_exact_mismatches<compute_blurred_rows>,
    .get_edge_cases = get_blur_edge_cases,
    .get_launch_extent = [](const Shape& shape) { return Extent{1, shape.m, shape.get_row_bytes()}; },
    .default_items_per_thread = 4,
};

}  // namespace gpuworth
