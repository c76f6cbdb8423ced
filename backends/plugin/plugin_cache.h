#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace gpuworth {

/// Compiled plugins in the user's cache directory, which processes may share. It holds executable code, so it is
/// disabled unless only this user can write the directory.
class PluginCache {
 public:
  PluginCache();

  /// For a `TemporaryDirectory`. The cache's own directory is preferred, since /tmp may be mounted noexec.
  [[nodiscard]] std::filesystem::path get_temporary_parent() const;
  /// Nothing if the entry is missing or corrupt.
  [[nodiscard]] std::optional<std::string> find_library(size_t key) const;
  /// Also evicts the least recently used entries.
  void store_library(size_t key, const std::string& library_bytes) const;

 private:
  std::filesystem::path directory_;  ///< Empty if the cache is disabled.
};

}  // namespace gpuworth
