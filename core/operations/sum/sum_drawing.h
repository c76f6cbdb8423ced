#pragma once

#include "core/operations/operation_descriptor.h"

namespace gpuworth {

/// The sum in seven-segment digits, over the input.
void draw_sum(const Shape& shape, const Operands& operands, ImageSize size, std::span<uint32_t> pixels);

}  // namespace gpuworth
