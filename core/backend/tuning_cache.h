#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include "core/backend/device.h"

namespace gpuworth {

/// The variant that was fastest for each key on one device, in memory and in one small file for each key. Files are
/// replaced atomically, and one that cannot be read or written is only a cache miss.
class TuningCache {
 public:
  /// An empty `directory` stores nothing. An entry from another driver or build is a miss.
  TuningCache(std::filesystem::path directory, const DeviceInfo& device, std::string_view build_id);

  std::optional<std::string> find_variant(const std::string& key);
  void store_variant(const std::string& key, const std::string& variant);
  void store_variant_in_memory(const std::string& key, const std::string& variant) { variants_[key] = variant; }

 private:
  [[nodiscard]] std::filesystem::path get_entry_path(const std::string& key) const;

  std::filesystem::path directory_;
  std::string device_name_;
  std::string header_;
  std::map<std::string, std::string> variants_;
};

/// gpuworth/tuning under $XDG_CACHE_HOME, for this build.
TuningCache open_tuning_cache(const DeviceInfo& device);

}  // namespace gpuworth
