#pragma once

#include <string>
#include <string_view>

#include "core/problem/source.h"

namespace gpuworth {

/// Throws `InputError` if `head`, the start of a PNG file, has no valid header or declares a size past the limits.
void check_png_header(const std::string& path, std::string_view head);

/// Returns 8-bit RGB, or RGBA if the file has an alpha channel or a tRNS chunk, with its EXIF orientation applied.
/// `path` is for error messages.
Source decode_png(const std::string& path, std::string_view bytes);

}  // namespace gpuworth
