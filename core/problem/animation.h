#pragma once

#include <span>

#include "core/base/units.h"
#include "core/problem/array_descriptor.h"

/// Inputs that change with time, for the Live view.
namespace gpuworth {

/// How many elements `pan_array` rotates through: a row, or all of an array that has one column.
size_t get_pan_period(Extent extent);
/// Rotates each row left by `distance` elements, in place.
void pan_array(const ArrayDescriptor& array, std::span<std::byte> bytes, size_t distance);

/// Fills a matrix with interfering circular waves, which differ for each `input_index`. f32 elements are within about
/// [-1, 1], and u32 elements below 256, so that sums of their products rarely wrap.
void fill_with_waves(const ArrayDescriptor& array, std::span<std::byte> bytes, size_t input_index, Seconds time);

}  // namespace gpuworth
