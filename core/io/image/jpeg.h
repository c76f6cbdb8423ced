#pragma once

#include <string>
#include <string_view>

#include "core/problem/source.h"

namespace gpuworth {

/// Throws `InputError` if `head`, the start of a JPEG file, declares a size past the limits. The frame header may lie
/// beyond `head`, so a missing one is no error.
void check_jpeg_header(const std::string& path, std::string_view head);

/// Returns RGB with the EXIF orientation applied. Throws `InputError` if image data is missing. Whatever follows the
/// last scan is ignored. `path` is for error messages.
Source decode_jpeg(const std::string& path, std::string_view bytes);

}  // namespace gpuworth
