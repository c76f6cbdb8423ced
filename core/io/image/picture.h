#pragma once

#include <string>
#include <string_view>

#include "core/problem/source.h"

namespace gpuworth {

/// A BMP, PNG or JPEG, known by its contents, as a viewer shows it: top row first, RGB or RGBA.
Source read_picture(const std::string& path);
/// `path` is for messages.
Source decode_picture(const std::string& path, std::string_view bytes);
/// Whether a file that begins with `head` is one of the three.
bool is_picture(std::string_view head);

void require_encodable(ElementType type, Extent extent);
std::string encode_png(ElementType type, Extent extent, std::span<const std::byte> pixels);
std::string encode_bmp(ElementType type, Extent extent, std::span<const std::byte> pixels);

}  // namespace gpuworth
