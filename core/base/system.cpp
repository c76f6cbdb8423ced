#include "core/base/system.h"

#include <fmt/chrono.h>
#include <tbb/info.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <limits>
#include <thread>

#include "core/base/units.h"

namespace gpuworth::system {
namespace {

/// The rest of the first line that starts with `key`, less separators and quotes.
std::string field(const char* path, std::string_view key) {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    if (!line.starts_with(key)) continue;
    const size_t first = line.find_first_not_of(" \t:=\"", key.size());
    if (first != std::string::npos) return line.substr(first, line.find_last_not_of(" \"") + 1 - first);
  }
  return {};
}

size_t number(const char* path, std::string_view key = "") {
  return std::strtoull(field(path, key).c_str(), nullptr, 10);
}

/// Where one version of cgroups keeps a group's memory limit and its unreclaimable usage.
struct CgroupLayout {
  std::string_view controller;  ///< As /proc/self/cgroup names it.
  const char* mount_path;
  const char* limit_file;
  std::string_view usage_key;  ///< In memory.stat.
};
constexpr std::array<CgroupLayout, 2> cgroup_layouts{
    {{"", "sys/fs/cgroup", "memory.max", "anon "},
     {"memory", "sys/fs/cgroup/memory", "memory.limit_in_bytes", "total_rss "}}};

/// Each line of `membership_file` is "hierarchy:controller,controller:path".
std::filesystem::path find_cgroup_path(const std::filesystem::path& membership_file, std::string_view controller) {
  std::ifstream file(membership_file);
  for (std::string hierarchy, controllers, path;
       std::getline(file, hierarchy, ':') && std::getline(file, controllers, ':') && std::getline(file, path);) {
    if (fmt::format(",{},", controllers).contains(fmt::format(",{},", controller))) return path;
  }
  return "/";
}

}  // namespace

std::string processor_name() {
  std::string name = field("/proc/cpuinfo", "model name");
  // An Arm kernel names only the board or the SoC.
  if (name.empty()) name = field("/proc/cpuinfo", "Model");
  if (name.empty()) name = field("/proc/cpuinfo", "Hardware");
  for (const std::string_view clutter : {"(R)", "(TM)", " Processor", " CPU"}) {
    for (size_t at = name.find(clutter); at != std::string::npos; at = name.find(clutter))
      name.erase(at, clutter.size());
  }
  return name.empty() ? "CPU" : name;
}

std::string find_executable_path() {
  const auto address = reinterpret_cast<uintptr_t>(&find_executable_path);
  std::ifstream mappings("/proc/self/maps");
  for (std::string line; std::getline(mappings, line);) {
    // Lines start with "BEGIN-END" in ascending order, so the first that ends past the address holds it.
    if (std::stoull(line.substr(line.find('-') + 1), nullptr, 16) > address)
      return line.substr(std::min(line.find('/'), line.size()));
  }
  return {};
}

std::string os_name() { return field("/etc/os-release", "PRETTY_NAME"); }

std::string date() { return fmt::format("{:%F}", fmt::gmtime(std::time(nullptr))); }

size_t core_count() { return tbb::info::default_concurrency(); }

size_t threads_granted(std::optional<size_t> requested) { return std::min(requested.value_or(SIZE_MAX), core_count()); }

size_t last_level_cache_bytes() {
  static const size_t bytes = number("/sys/devices/system/cpu/cpu0/cache/index3/size") * kibibyte;
  return bytes > 0 ? bytes : 8 * mebibyte;
}

size_t available_memory(const char* root_directory) {
  const std::filesystem::path root = root_directory;
  size_t free = number((root / "proc/meminfo").c_str(), "MemAvailable") * kibibyte;
  if (free == 0) free = std::numeric_limits<size_t>::max();
  for (const CgroupLayout& layout : cgroup_layouts) {
    // A container's limit is on the root of the control groups; a batch job's or a service's is further down.
    std::filesystem::path group = root / layout.mount_path;
    for (const auto& component : find_cgroup_path(root / "proc/self/cgroup", layout.controller)) {
      group /= component.relative_path();
      if (const size_t limit = number((group / layout.limit_file).c_str()); limit > 0)
        free = std::min(free, limit - std::min(limit, number((group / "memory.stat").c_str(), layout.usage_key)));
    }
  }
  return free;
}

size_t resident_memory() { return number("/proc/self/status", "VmRSS") * kibibyte; }

size_t peak_memory() { return number("/proc/self/status", "VmHWM") * kibibyte; }

void reset_peak_memory() { std::ofstream("/proc/self/clear_refs") << "5"; }

void wait_for_other_threads() {
  const auto running_threads = [] {
    size_t count = 0;
    std::error_code ignored;
    for (const auto& task : std::filesystem::directory_iterator("/proc/self/task", ignored)) {
      count += field((task.path() / "status").c_str(), "State").starts_with('R') ? 1 : 0;
    }
    return count;
  };
  for (const auto start = Clock::now(); running_threads() > 1 && Clock::now() - start < Milliseconds(400);) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

}  // namespace gpuworth::system
