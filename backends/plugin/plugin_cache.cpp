#include "backends/plugin/plugin_cache.h"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <map>

#include "core/base/file.h"
#include "core/base/user_directories.h"

namespace gpuworth {
namespace fs = std::filesystem;
namespace {

constexpr size_t max_cached_library_count = 64;
/// Only a process that was killed leaves a temporary directory this old.
constexpr std::chrono::days max_temporary_directory_age{30};
constexpr size_t hash_text_length = 16;

std::string format_hash(size_t hash) { return fmt::format("{:016x}", hash); }
std::string compute_checksum(std::string_view bytes) { return format_hash(std::hash<std::string_view>{}(bytes)); }

void evict_cache_entries(const fs::path& directory) {
  std::multimap<fs::file_time_type, fs::path, std::greater<>> newest_first;
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(directory, ignored)) {
    const fs::file_time_type time = entry.last_write_time(ignored);
    const std::string name = entry.path().filename();
    if (name.size() == hash_text_length) newest_first.emplace(time, entry.path());
    if (name.starts_with(".gpuworth-") && time < fs::file_time_type::clock::now() - max_temporary_directory_age)
      fs::remove_all(entry.path(), ignored);
  }
  size_t rank = 0;
  for (const auto& [time, path] : newest_first) {
    if (++rank > max_cached_library_count) fs::remove(path, ignored);
  }
}

}  // namespace

PluginCache::PluginCache() {
  const fs::path parent = find_user_directory("XDG_CACHE_HOME", ".cache");
  if (parent.empty()) return;
  std::error_code ignored;
  fs::create_directories(parent, ignored);
  const fs::path directory = parent / "plugins";
  mkdir(directory.c_str(), 0700);
  struct stat status{};
  if (stat(directory.c_str(), &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == geteuid() &&
      (status.st_mode & (S_IWGRP | S_IWOTH)) == 0 && access(directory.c_str(), W_OK) == 0)
    directory_ = directory;
}

fs::path PluginCache::get_temporary_parent() const {
  return directory_.empty() ? fs::temp_directory_path() : directory_;
}

std::optional<std::string> PluginCache::find_library(size_t key) const {
  const fs::path path = directory_ / format_hash(key);
  if (directory_.empty()) return std::nullopt;
  try {
    const InputFile file(path);
    const std::string entry = file.head(file.size());
    std::string library_bytes = entry.substr(std::min(hash_text_length, entry.size()));
    if (!entry.starts_with(compute_checksum(library_bytes))) return std::nullopt;
    fs::last_write_time(path, fs::file_time_type::clock::now());
    return library_bytes;
  } catch (const std::runtime_error&) {
    return std::nullopt;
  }
}

void PluginCache::store_library(size_t key, const std::string& library_bytes) const {
  if (directory_.empty()) return;
  try {
    write_file(directory_ / format_hash(key), compute_checksum(library_bytes) + library_bytes);
  } catch (const std::runtime_error&) {
    return;  // The plugin is compiled again next time.
  }
  evict_cache_entries(directory_);
}

}  // namespace gpuworth
