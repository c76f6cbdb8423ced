#pragma once

#include <algorithm>

#include "core/base/host_memory.h"
#include "core/base/units.h"
#include "core/problem/shape.h"

/// Choices that the kernels limited by memory have in common.
namespace gpuworth::cpu {

/// Less output than this is done before a second thread could wake.
constexpr size_t least_bytes_to_share = 512 * kibibyte;

/// How much of the output one task takes.
inline size_t bytes_a_task(const Shape& shape) {
  return shape.get_extent_bytes() <= least_bytes_to_share
             ? least_bytes_to_share
             : std::clamp(shape.get_extent_bytes() / 32, 64 * kibibyte, 512 * kibibyte) / 64 * 64;
}

}  // namespace gpuworth::cpu
