#pragma once

#include <optional>
#include <span>

#include "core/problem/heat_scale.h"
#include "core/problem/image_size.h"

/// Arrays as RGBA images at about the display's resolution, quickly enough for every frame.
namespace gpuworth {

/// An image is cropped to fill a display if their aspect ratios differ by no more than this factor.
constexpr double max_cropped_aspect_ratio = 1.4;

struct ValueRange {
  double low = 0;
  double high = 0;
};

struct ArrayImage {
  ImageSize size;
  std::optional<ValueRange> heat_range{};  ///< A matrix's: the arguments of its `HeatScale`.
};

/// Draws into the start of `pixels`, which must have room for `display_size`. An image is reduced by a whole factor.
/// A matrix, or the first of a batch, is sampled and drawn as a heat map.
ArrayImage draw_array(const ArrayDescriptor& array, std::span<const std::byte> bytes, ImageSize display_size,
                      std::span<uint32_t> pixels);

}  // namespace gpuworth
