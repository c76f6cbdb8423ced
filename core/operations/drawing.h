#pragma once

#include <array>

#include "core/operations/operation_descriptor.h"

/// Building blocks for `OperationDescriptor::draw_output`.
namespace gpuworth {

/// Red, green and blue, from 0 to 255.
using Rgb = std::array<float, 3>;

constexpr Rgb drawing_background{11, 14, 20};

/// Opaque. Components above 255 saturate.
uint32_t pack_colour(Rgb colour);
/// Adds `intensity` times `colour` to a pixel, and saturates.
void add_colour(uint32_t& pixel, Rgb colour, float intensity);

/// Stretches the first input over `pixels`, at a quarter of its brightness.
void draw_input_backdrop(const Shape& shape, const Operands& operands, ImageSize size, std::span<uint32_t> pixels);

}  // namespace gpuworth
