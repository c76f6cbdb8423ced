#pragma once

#include <cstdint>

#include "core/problem/shape.h"

namespace gpuworth {

/// Counts each value in each channel of an image that is n pixels wide and m high. One output row for each channel.
extern const OperationDescriptor histogram_operation;

constexpr uint32_t histogram_bin_count = 256;

}  // namespace gpuworth
