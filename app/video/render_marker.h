#pragma once

#include <filesystem>
#include <string>

/// `render` marks its outputs, so that a later render can tell them from other files. The marker of an image or a
/// video holds only the file's size: it is deterministic, and an editor that copies metadata invalidates it.
namespace gpuworth {

/// Adds a tEXt chunk.
std::string add_png_marker(std::string png);
/// Adds a comment before the root element.
std::string add_svg_marker(const std::string& svg);
/// Copies an MP4 with a `free` box added, or a GIF with a comment extension added.
void copy_video_with_marker(const std::filesystem::path& source, const std::filesystem::path& destination, bool is_gif);
/// For a PNG, an SVG, an MP4 or a GIF.
bool has_render_marker(const std::filesystem::path& path);

/// Adds trailing whitespace, which leaves the JSON's value unchanged.
std::string add_results_marker(std::string json);
bool has_results_marker(const std::filesystem::path& path);

/// Releases before the marker wrote frames in one fixed layout. For such a PNG, returns its header, which is equal
/// for all frames of one render; otherwise an empty string.
std::string read_unmarked_frame_header(const std::filesystem::path& path);

}  // namespace gpuworth
