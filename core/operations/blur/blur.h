#pragma once

#include <array>
#include <cstdint>

#include "core/problem/shape.h"

namespace gpuworth {

/// A 5x5 Gaussian blur of each channel of an image that is n pixels wide and m high. Coordinates are clamped to the
/// edges, and each output is (weighted total + 128) >> 8.
extern const OperationDescriptor blur_operation;

/// Along each axis.
constexpr std::array<uint32_t, 5> blur_weights{1, 4, 6, 4, 1};

}  // namespace gpuworth
