#pragma once

#include <string_view>

#include "core/base/units.h"

/// The limits on a scene file, as docs/files.md states them.
namespace gpuworth {

constexpr size_t max_presentation_bytes = mebibyte;
constexpr size_t max_presentation_scenes = 1'000;
constexpr size_t max_presentation_tokens = 50'000;  ///< Keys, parts of dotted keys, tables, arrays and their elements.
constexpr size_t max_presentation_depth = 16;       ///< Of nested values, and of a dotted key.
constexpr size_t max_presentation_string_bytes = 4 * kibibyte;
constexpr size_t max_presentation_list_length = 256;
constexpr size_t max_presentation_replay_files = 8;
constexpr size_t max_slide_image_side = 2560;             ///< A larger image is averaged down.
constexpr size_t max_slide_image_bytes = 512 * mebibyte;  ///< All images together, decoded.
constexpr size_t max_reported_presentation_errors = 100;

/// Throws `LimitError` past a limit. Call it before the TOML parser, which recurses once for each part of a key.
void require_presentation_within_limits(std::string_view path, std::string_view text);

}  // namespace gpuworth
