#pragma once

#include <cstdint>

#include "core/problem/source.h"

namespace gpuworth {

constexpr std::string_view sample_picture_name = "sample picture";

/// Mountains at dusk under the word TOP, painted at any size. The seed shapes the ridges.
Source sample_picture(ElementType type, Extent extent, uint64_t seed);
/// The same scene, changed so that its right edge continues into its left.
void paint_tileable_sample_picture(ElementType type, Extent extent, uint64_t seed, std::span<std::byte> bytes);

}  // namespace gpuworth
