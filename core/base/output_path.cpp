#include "core/base/output_path.h"

#include <fmt/core.h>
#include <unistd.h>

#include <charconv>

namespace gpuworth {
namespace fs = std::filesystem;
namespace {

constexpr int max_symlink_depth = 40;  // Linux's own limit.

bool is_descriptor_entry(const fs::path& path) {
  std::error_code ignored;
  const fs::path directory = fs::canonical(path.parent_path() / ".", ignored);
  return !directory.empty() && (directory == fs::canonical("/proc/self/fd", ignored) ||
                                directory == fs::canonical("/proc/thread-self/fd", ignored));
}

}  // namespace

fs::path resolve_symlinks(fs::path path) {
  std::error_code ignored;
  for (int depth = 0; depth < max_symlink_depth && fs::is_symlink(path, ignored) && !is_descriptor_entry(path); ++depth)
    path = path.parent_path() / fs::read_symlink(path);
  return path;
}

std::optional<int> find_descriptor_number(const fs::path& path) {
  const fs::path target = resolve_symlinks(path);
  const std::string name = target.filename();
  int number = 0;
  const auto [end, error] = std::from_chars(name.data(), name.data() + name.size(), number);
  if (error != std::errc{} || *end != '\0' || !is_descriptor_entry(target)) return std::nullopt;
  return number;
}

bool is_stream(const fs::path& path) {
  std::error_code ignored;
  return find_descriptor_number(path) || fs::is_fifo(path, ignored) || fs::is_character_file(path, ignored);
}

bool is_read_only(const fs::path& path) {
  std::error_code ignored;
  const fs::file_status status = fs::status(path, ignored);
  return fs::exists(status) &&
         ((status.permissions() & fs::perms::owner_write) == fs::perms::none || access(path.c_str(), W_OK) != 0);
}

bool has_content(const fs::path& path) {
  std::error_code ignored;
  return !is_stream(path) && fs::exists(path, ignored) && !fs::is_empty(path, ignored);
}

fs::path find_unused_path(const fs::path& path) {
  fs::path unused = path;
  for (int suffix = 2; fs::exists(fs::symlink_status(unused)); ++suffix)
    unused.replace_filename(fmt::format("{}-{}{}", path.stem().string(), suffix, path.extension().string()));
  return unused;
}

}  // namespace gpuworth
