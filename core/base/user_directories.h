#pragma once

#include <filesystem>

namespace gpuworth {

/// gpuworth's directory under an XDG variable, or else under `home_subdirectory` of $HOME. Empty if neither is set.
std::filesystem::path find_user_directory(const char* xdg_variable, const char* home_subdirectory);

}  // namespace gpuworth
