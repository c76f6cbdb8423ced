#include "core/operations/nbody/nbody.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/base/error.h"
#include "core/base/random.h"
#include "core/operations/common.h"
#include "core/operations/drawing.h"
#include "core/operations/nbody/nbody_verification.h"
#include "core/problem/generate.h"

namespace gpuworth {
namespace {

static_assert(sizeof(NbodyState) == NbodyState::column_count * sizeof(float));

Extent get_body_extent(const Shape& shape) { return {1, shape.n, NbodyState::column_count}; }

Shape make_nbody_shape(std::span<const Extent> extents) {
  if (extents[0].batch != 1 || extents[0].columns != NbodyState::column_count) {
    throw InputError("nbody takes one row of 7 columns (x, y, z, vx, vy, vz, mass) for each body, not {}",
                     to_string(extents[0]));
  }
  return {.n = extents[0].rows};
}

/// A disc of radius 1 with two spiral arms, on circular orbits around body 0.
Source generate_galaxy(const Shape& shape, size_t /*input_index*/, uint64_t seed) {
  constexpr double disc_mass = 0.125;
  constexpr double inner_radius = 0.12;
  HostMemory memory(shape.n * sizeof(NbodyState));
  auto* bodies = data_as<NbodyState>(memory.bytes());
  bodies[0] = {{}, {}, 1};
  const auto to_floats = [](double x, double y, double z) {
    return std::array{static_cast<float>(x), static_cast<float>(y), static_cast<float>(z)};
  };
  for (size_t index = 1; index < shape.n; ++index) {
    const auto get_random = [&](size_t draw) -> double { return random_float(seed, 4 * index + draw); };
    const double enclosed_fraction = std::abs(get_random(0));
    const double radius = std::lerp(inner_radius, 1.0, enclosed_fraction);
    const double angle =
        std::numbers::pi * (static_cast<double>(index % 2) + std::pow(get_random(1), 3) / 2) - 2.5 * std::log(radius);
    const double speed = radius * std::sqrt((1 + disc_mass * enclosed_fraction) /
                                            std::pow(radius * radius + nbody_squared_softening, 1.5));
    bodies[index] = {to_floats(radius * std::cos(angle), radius * std::sin(angle), 0.02 * get_random(2)),
                     to_floats(-speed * std::sin(angle), speed * std::cos(angle), 0),
                     static_cast<float>(disc_mass * (1 + get_random(3) / 2) / static_cast<double>(shape.n))};
  }
  return source_owning(format_random_source_name(seed), ElementType::f32, get_body_extent(shape), std::move(memory));
}

/// The x-y plane around the bodies' mean. The scale follows their mean distance from it, and the colour each one's.
void draw_bodies(const Shape& shape, const Operands& operands, ImageSize size, std::span<uint32_t> pixels) {
  std::ranges::fill(pixels, pack_colour(drawing_background));
  const std::span bodies(data_as<NbodyState>(operands.outputs[0]), shape.n);
  const auto count = static_cast<double>(shape.n);
  std::array<double, 2> centre{};
  for (const NbodyState& body : bodies)
    centre = {centre[0] + body.position[0] / count, centre[1] + body.position[1] / count};
  const auto get_distance = [&](const NbodyState& body) {
    return std::hypot(body.position[0] - centre[0], body.position[1] - centre[1]);
  };
  double mean_distance = 1e-30;
  for (const NbodyState& body : bodies) mean_distance += get_distance(body) / count;

  const auto width = static_cast<double>(size.width);
  const auto height = static_cast<double>(size.height);
  const double scale = 0.24 * std::min(width, height) / mean_distance;
  // The lit area is about the same for any number of bodies.
  const double radius = std::clamp(0.3 * height / std::sqrt(count), 1.5, std::max(1.5, height / 60));
  const double brightness = std::min(1.0, 0.06 * height * height / (count * radius * radius));
  for (const NbodyState& body : bodies) {
    const double x = width / 2 + (body.position[0] - centre[0]) * scale;
    const double y = height / 2 - (body.position[1] - centre[1]) * scale;
    if (!(x >= radius && x < width - radius && y >= radius && y < height - radius)) continue;
    const auto blue = static_cast<float>(std::min(1.0, get_distance(body) / (1.5 * mean_distance)));
    const Rgb colour{std::lerp(255.0F, 110.0F, blue), std::lerp(185.0F, 175.0F, blue), std::lerp(80.0F, 255.0F, blue)};
    for (auto row = static_cast<size_t>(y - radius); row <= static_cast<size_t>(y + radius); ++row) {
      for (auto column = static_cast<size_t>(x - radius); column <= static_cast<size_t>(x + radius); ++column) {
        const double dx = (static_cast<double>(column) + 0.5 - x) / radius;
        const double dy = (static_cast<double>(row) + 0.5 - y) / radius;
        const double falloff = std::max(0.0, 1 - dx * dx - dy * dy);
        add_colour(pixels[row * size.width + column], colour, static_cast<float>(brightness * falloff * falloff));
      }
    }
  }
}

std::vector<EdgeCase> get_nbody_edge_cases(const Shape& requested) {
  const ElementType type = requested.type;
  const OperationDescriptor* nbody = &nbody_operation;
  return {{{nbody, type, 1, 33}}, {{nbody, type, 1, 257}}, {{nbody, type, 1, 2}}, {{nbody, type}}};
}

}  // namespace

const OperationDescriptor nbody_operation{
    .name = "nbody",
    .title = "N-body",
    .result_noun = "step",
    .runs_by_default = false,
    .element_types = {ElementType::f32},
    .size_syntax = "N",
    .size_lengths = {1},
    .dimension_count = 1,
    .default_size = {4096},
    .self_test_size = {131},
    .size_steps = {{16}, {64}, {256}, {1024}, {4096}, {16'384}, {65'536}},
    .make_shape = [](const ProblemSize& size) { return Shape{.n = size[0]}; },
    .make_shape_from_inputs = make_nbody_shape,
    .get_size = [](const Shape& shape) { return ProblemSize{shape.n}; },
    .describe_arrays =
        [](const Shape& shape) {
          return ArrayDescriptors{{{"Bodies", shape.type, get_body_extent(shape)}},
                                  {{"Next step", shape.type, get_body_extent(shape)}}};
        },
    .get_scalars =
        [](const Partition& partition) {
          return std::vector<Scalar>{make_size_scalar("count", partition.shape.n),
                                     {"time_step", nbody_time_step},
                                     {"squared_softening", nbody_squared_softening}};
        },
    .state_links = {{0, 0}},
    .generate_input = generate_galaxy,
    // The conventional count for a pair.
    .count_flops = [](const Shape& shape) { return 20 * static_cast<double>(shape.n) * static_cast<double>(shape.n); },
    .count_terms_per_output = [](const Shape& shape) { return shape.n; },
    .verify = verify_nbody_step,
    .find_mismatches = find_nbody_mismatches,
    .inexact_types = {ElementType::f32},
    .get_edge_cases = get_nbody_edge_cases,
    .supports_2d_launch = false,
    .draw_output = draw_bodies,
    .has_drawn_preview = true,
    .verify_animated = verify_animated_nbody_step,
};

}  // namespace gpuworth
