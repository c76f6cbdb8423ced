// The build compiles this file without fused multiply-add.

#include "core/operations/mandelbrot/mandelbrot.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/operations/common.h"
#include "core/operations/drawing.h"
#include "core/operations/exact_verification.h"
#include "core/operations/size_conversions.h"
#include "core/problem/generate.h"

namespace gpuworth {
namespace {

/// The whole set fits in a rectangle of this size around (-0.65, 0).
constexpr double overview_width = 3.0;
constexpr double overview_height = 2.4;

/// `scale` is 1 for the whole set, and approaches 0 as the viewport closes in on a spiral in Seahorse Valley.
MandelbrotViewport make_viewport(const Shape& shape, double scale) {
  const auto width = static_cast<double>(shape.n);
  const auto height = static_cast<double>(shape.m);
  const double step = scale * std::max(overview_width / width, overview_height / height);
  const double centre_x = std::lerp(-0.77568377, -0.65, scale);
  const double centre_y = std::lerp(0.13646737, 0.0, scale);
  return {static_cast<float>(centre_x - step * (width - 1) / 2), static_cast<float>(centre_y + step * (height - 1) / 2),
          static_cast<float>(step)};
}

Source generate_viewport(const Shape& shape, size_t /*input_index*/, uint64_t /*seed*/) {
  const MandelbrotViewport viewport = make_viewport(shape, 1);
  return in_memory(source_viewing(std::string(default_values_name), ElementType::f32, {1, 1, 3},
                                  std::as_bytes(std::span(&viewport, 1))));
}

/// Zooms in and out again. At the deepest, the pixels of a 4K image are still distinct in f32.
void animate_viewport(const Shape& shape, const Operands& operands, Seconds time) {
  constexpr Seconds zoom_period{24};
  constexpr double min_scale = 5e-4;
  const double depth = (1 - std::cos(2 * std::numbers::pi * (time / zoom_period))) / 2;
  *data_as<MandelbrotViewport>(operands.inputs[0]) = make_viewport(shape, std::pow(min_scale, depth));
}

/// 8 for each iteration of the default viewport, whose total is estimated from the area that a pixel covers.
double count_mandelbrot_flops(const Shape& shape) {
  constexpr double iterations_per_unit_area = 806;  // The integral of (count - 1) over the plane.
  const auto pixel_count = static_cast<double>(shape.get_element_count());
  const double step = make_viewport(shape, 1).step;
  return 8 * (pixel_count + iterations_per_unit_area / (step * step));
}

/// Independent points, which the compiler vectorizes.
constexpr size_t reference_lane_count = 16;

std::array<uint32_t, reference_lane_count> count_iterations(MandelbrotViewport viewport, size_t row,
                                                            size_t first_column) {
  const float c_y = viewport.top - static_cast<float>(row) * viewport.step;
  std::array<float, reference_lane_count> c_x{};
  for (size_t lane = 0; lane < reference_lane_count; ++lane)
    c_x[lane] = viewport.left + static_cast<float>(first_column + lane) * viewport.step;
  std::array<float, reference_lane_count> x{};
  std::array<float, reference_lane_count> y{};
  std::array<uint32_t, reference_lane_count> counts{};
  for (uint32_t iteration = 0, active_count = 1; iteration < mandelbrot_max_iterations && active_count > 0;
       ++iteration) {
    active_count = 0;
#pragma GCC unroll 1  // Unrolled, the loop is not vectorized.
    for (size_t lane = 0; lane < reference_lane_count; ++lane) {
      const float xx = x[lane] * x[lane];
      const float yy = y[lane] * y[lane];
      const auto is_active = static_cast<uint32_t>(counts[lane] == iteration) & static_cast<uint32_t>(xx + yy <= 4);
      counts[lane] += is_active;
      active_count += is_active;
      y[lane] = 2 * (x[lane] * y[lane]) + c_y;
      x[lane] = xx - yy + c_x[lane];
    }
  }
  return counts;
}

void compute_mandelbrot_rows(const Shape& shape, const Operands& operands, Range rows, std::span<std::byte> expected) {
  const MandelbrotViewport viewport = *data_as<MandelbrotViewport>(operands.inputs[0]);
  for (size_t row = 0; row < rows.size; ++row) {
    for (size_t column = 0; column < shape.n; column += reference_lane_count) {
      std::copy_n(count_iterations(viewport, rows.offset + row, column).begin(),
                  std::min(reference_lane_count, shape.n - column),
                  data_as<uint32_t>(expected) + row * shape.n + column);
    }
  }
}

/// One colour for each count.
std::vector<uint32_t> make_mandelbrot_palette() {
  constexpr std::array<Rgb, 6> stops{
      {{10, 14, 36}, {22, 62, 138}, {70, 170, 225}, {240, 246, 250}, {240, 165, 25}, {130, 40, 40}}};
  std::vector<uint32_t> palette;
  for (uint32_t count = 0; count < mandelbrot_max_iterations; ++count) {
    const float position = std::max(0.0F, std::sqrt(static_cast<float>(count)) - 1.5F) * 0.42F;
    const auto stop = static_cast<size_t>(position);
    Rgb colour{};
    for (size_t channel = 0; channel < 3; ++channel) {
      colour[channel] = std::lerp(stops[stop % stops.size()][channel], stops[(stop + 1) % stops.size()][channel],
                                  position - std::floor(position));
    }
    palette.push_back(pack_colour(colour));
  }
  palette.push_back(pack_colour({}));
  return palette;
}

/// Keeps the aspect ratio, and centres the image.
void draw_mandelbrot(const Shape& shape, const Operands& operands, ImageSize size, std::span<uint32_t> pixels) {
  static const std::vector<uint32_t> palette = make_mandelbrot_palette();
  const size_t width = std::clamp<size_t>(size.height * shape.n / shape.m, 1, size.width);
  const size_t height = std::clamp<size_t>(size.width * shape.m / shape.n, 1, size.height);
  std::vector<size_t> columns(width);
  for (size_t x = 0; x < width; ++x) columns[x] = x * shape.n / width;
  std::ranges::fill(pixels, palette.front());
  for (size_t y = 0; y < height; ++y) {
    const uint32_t* counts = data_as<uint32_t>(operands.outputs[0]) + y * shape.m / height * shape.n;
    std::ranges::transform(columns, &pixels[(y + (size.height - height) / 2) * size.width + (size.width - width) / 2],
                           [&](size_t column) { return palette[std::min(counts[column], mandelbrot_max_iterations)]; });
  }
}

std::vector<EdgeCase> get_mandelbrot_edge_cases(const Shape& requested) {
  const ElementType type = requested.type;
  const OperationDescriptor* mandelbrot = &mandelbrot_operation;
  return {{{mandelbrot, type, 17, 33}}, {{mandelbrot, type, 130, 67}}, {{mandelbrot, type}}};
}

}  // namespace

const OperationDescriptor mandelbrot_operation{
    .name = "mandelbrot",
    .title = "Mandelbrot",
    .result_noun = "image",
    .runs_by_default = false,
    .element_types = {ElementType::f32},
    .reads_files = false,
    .size_syntax = "WIDTHxHEIGHT",
    .size_lengths = {2},
    .default_size = {1280, 720},
    .self_test_size = {67, 45},
    .size_steps = get_image_size_steps(),
    .make_shape = make_image_shape,
    .make_shape_from_inputs = [](std::span<const Extent>) -> Shape { throw InputError("mandelbrot takes no file"); },
    .get_size = get_image_size,
    .describe_arrays =
        [](const Shape& shape) {
          return ArrayDescriptors{{{"Left, top, step", ElementType::f32, {1, 1, 3}}},
                                  {{"Iterations", ElementType::u32, shape.get_extent()}}};
        },
    .get_scalars =
        [](const Partition& partition) {
          return std::vector{make_size_scalar("rows", partition.shape.m),
                             make_size_scalar("columns", partition.shape.n),
                             make_size_scalar("max_iterations", mandelbrot_max_iterations)};
        },
    .generate_input = generate_viewport,
    .count_flops = count_mandelbrot_flops,
    .count_terms_per_output = [](const Shape&) { return size_t{mandelbrot_max_iterations / 4}; },  // About the mean.
    .verify = [](const Shape& shape, const Operands& operands,
                 Subnormals) { return verify_exact_rows(shape, operands, compute_mandelbrot_rows, "count"); },
    .find_mismatches = find_exact_mismatches<compute_mandelbrot_rows>,
    .get_edge_cases = get_mandelbrot_edge_cases,
    .animate_inputs = animate_viewport,
    .draw_output = draw_mandelbrot,
    .has_drawn_preview = true,
};

}  // namespace gpuworth
