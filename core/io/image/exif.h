#pragma once

#include <string_view>

#include "core/problem/source.h"

namespace gpuworth {

/// Starts the payload of a JPEG's EXIF segment.
constexpr std::string_view exif_identifier("Exif\0\0", 6);

/// Rotates or mirrors `image` as the orientation tag in `exif` specifies. `exif` is TIFF data, optionally after
/// `exif_identifier`. Returns `image` unchanged if there is no valid tag.
Source apply_exif_orientation(const Source& image, std::string_view exif);

}  // namespace gpuworth
