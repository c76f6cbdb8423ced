#pragma once

#include <filesystem>
#include <optional>

/// What the path of an output refers to.
namespace gpuworth {

/// Follows the symlinks of the last component, dangling ones included. Stops at an entry of /proc/self/fd.
std::filesystem::path resolve_symlinks(std::filesystem::path path);

/// N if `path` is /dev/fd/N or a link to it, as /dev/stdout and /dev/stderr are.
std::optional<int> find_descriptor_number(const std::filesystem::path& path);

/// Whether `path` is a file descriptor, FIFO or character device, so that writing to it replaces nothing.
bool is_stream(const std::filesystem::path& path);

/// Whether `path` is a file that is write-protected. Its mode applies to root too.
bool is_read_only(const std::filesystem::path& path);

/// Whether writing `path` would discard existing bytes.
bool has_content(const std::filesystem::path& path);

/// `path`, or else the first of "STEM-2.EXT", "STEM-3.EXT"... that does not exist.
std::filesystem::path find_unused_path(const std::filesystem::path& path);

}  // namespace gpuworth
