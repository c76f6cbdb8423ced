#include "core/base/user_directories.h"

#include <cstdlib>

namespace gpuworth {

std::filesystem::path find_user_directory(const char* xdg_variable, const char* home_subdirectory) {
  // The XDG specification ignores relative paths.
  const auto get_absolute_path = [](const char* variable) -> std::filesystem::path {
    const char* value = std::getenv(variable);
    return value != nullptr && value[0] == '/' ? value : "";
  };
  if (const auto base = get_absolute_path(xdg_variable); !base.empty()) return base / "gpuworth";
  const auto home = get_absolute_path("HOME");
  return home.empty() ? home : home / home_subdirectory / "gpuworth";
}

}  // namespace gpuworth
