#include "core/operations/histogram/histogram.h"

#include <algorithm>
#include <cmath>
#include <mutex>

#include "core/base/parallel.h"
#include "core/operations/common.h"
#include "core/operations/drawing.h"
#include "core/operations/exact_verification.h"
#include "core/operations/size_conversions.h"

namespace gpuworth {
namespace {

Extent get_histogram_extent(const Shape& shape) { return {1, size_of(shape.type), histogram_bin_count}; }

void compute_histogram_rows(const Shape& shape, const Operands& operands, Range channels,
                            std::span<std::byte> expected) {
  const size_t channel_count = size_of(shape.type);
  const uint8_t* image = data_as<uint8_t>(operands.inputs[0]) + channels.offset;
  std::ranges::fill(expected, std::byte{});
  std::mutex mutex;
  parallel_ranges(shape.get_element_count(), 1 << 18, [&](size_t begin, size_t end) {
    std::vector<uint32_t> counts(channels.size * histogram_bin_count);
    for (size_t pixel = begin; pixel < end; ++pixel) {
      for (size_t channel = 0; channel < channels.size; ++channel)
        ++counts[channel * histogram_bin_count + image[pixel * channel_count + channel]];
    }
    const std::scoped_lock lock(mutex);
    std::transform(counts.begin(), counts.end(), data_as<uint32_t>(expected), data_as<uint32_t>(expected), std::plus());
  });
}

/// A bar chart of red, green and blue over the image. Heights are square roots, so that one peak hides nothing.
void draw_histogram(const Shape& shape, const Operands& operands, ImageSize size, std::span<uint32_t> pixels) {
  constexpr std::array<Rgb, 3> channel_colours{{{170, 10, 10}, {10, 140, 10}, {10, 40, 170}}};
  draw_input_backdrop(shape, operands, size, pixels);
  const std::span counts(data_as<uint32_t>(operands.outputs[0]), channel_colours.size() * histogram_bin_count);
  const double max_count = std::max(1U, std::ranges::max(counts));
  for (size_t channel = 0; channel < channel_colours.size(); ++channel) {
    std::vector<size_t> bar_heights(size.width);
    for (size_t x = 0; x < size.width; ++x) {
      const uint32_t count = counts[channel * histogram_bin_count + x * histogram_bin_count / size.width];
      bar_heights[x] = static_cast<size_t>(std::sqrt(count / max_count) * 0.85 * static_cast<double>(size.height));
    }
    // The backdrop's components are below 64, so no byte of this sum carries.
    const uint32_t colour = pack_colour(channel_colours[channel]) & ~pack_colour({});
    for (size_t y = 0; y < size.height; ++y) {
      for (size_t x = 0; x < size.width; ++x)
        pixels[y * size.width + x] += size.height - y <= bar_heights[x] ? colour : 0;
    }
  }
}

std::vector<EdgeCase> get_histogram_edge_cases(const Shape& /*requested*/) {
  const OperationDescriptor* histogram = &histogram_operation;
  return {{{histogram, ElementType::rgb8, 17, 33}},
          {{histogram, ElementType::rgba8, 3, 257}},
          {{histogram, ElementType::rgb8}}};
}

}  // namespace

const OperationDescriptor histogram_operation{
    .name = "histogram",
    .title = "Histogram",
    .result_noun = "histogram",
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
                                  {{"Counts", ElementType::u32, get_histogram_extent(shape)}}};
        },
    .get_scalars =
        [](const Partition& partition) {
          return std::vector{make_size_scalar("pixel_count", partition.shape.get_element_count()),
                             make_size_scalar("channels", size_of(partition.shape.type))};
        },
    .count_flops = [](const Shape&) { return 0.0; },
    .verify = [](const Shape& shape, const Operands& operands,
                 Subnormals) { return verify_exact_rows(shape, operands, compute_histogram_rows, "count"); },
    .find_mismatches = find_exact_mismatches<compute_histogram_rows>,
    .get_edge_cases = get_histogram_edge_cases,
    .get_launch_extent = get_histogram_extent,
    .draw_output = draw_histogram,
    .has_drawn_preview = true,
};

}  // namespace gpuworth
