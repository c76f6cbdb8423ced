#include "core/backend/tuning_cache.h"

#include <fmt/format.h>

#include "core/base/error.h"
#include "core/base/file.h"
#include "core/base/system.h"
#include "core/base/user_directories.h"

namespace gpuworth {
namespace {

constexpr size_t max_entry_bytes = 4 * kibibyte;

}  // namespace

TuningCache::TuningCache(std::filesystem::path directory, const DeviceInfo& device, std::string_view build_id)
    : directory_(std::move(directory)),
      device_name_(device.name),
      header_(fmt::format("{}\n{}\n{}\n", device.name, device.driver, build_id)) {}

// The driver and the build are not in the name, so their successors replace the file.
std::filesystem::path TuningCache::get_entry_path(const std::string& key) const {
  return directory_ / fmt::format("{:016x}", std::hash<std::string>{}(device_name_ + key));
}

std::optional<std::string> TuningCache::find_variant(const std::string& key) {
  if (const auto known = variants_.find(key); known != variants_.end()) return known->second;
  if (directory_.empty()) return std::nullopt;
  try {
    const std::string entry = InputFile(get_entry_path(key)).head(max_entry_bytes);
    const std::string prefix = header_ + key + '\n';
    if (!entry.starts_with(prefix) || entry.size() == prefix.size() || !entry.ends_with('\n')) return std::nullopt;
    return variants_[key] = entry.substr(prefix.size(), entry.size() - prefix.size() - 1);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

void TuningCache::store_variant(const std::string& key, const std::string& variant) {
  store_variant_in_memory(key, variant);
  if (directory_.empty()) return;
  try {
    std::filesystem::create_directories(directory_);
    const std::filesystem::path path = get_entry_path(key);
    // Writing would follow a symlink, and block on a FIFO.
    if (!is_regular_file(symlink_status(path))) std::filesystem::remove(path);
    write_file(path, fmt::format("{}{}\n{}\n", header_, key, variant));
  } catch (const std::runtime_error&) {
    directory_.clear();
  }
}

TuningCache open_tuning_cache(const DeviceInfo& device) {
  const std::filesystem::path directory = find_user_directory("XDG_CACHE_HOME", ".cache");
  return {directory.empty() ? directory : directory / "tuning", device,
          std::to_string(stamp_of({system::find_executable_path()}))};
}

}  // namespace gpuworth
