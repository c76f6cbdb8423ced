#pragma once

#include "gpuworth/plugin.h"

/// A plugin's shared library. Errors are `InputError`s that do not name the file.
namespace gpuworth {

/// Throws unless `library_bytes` are a plugin for this version. None of its code runs.
void require_plugin_version(std::string_view library_bytes);

/// Runs the plugin's code in this process, and never unloads it.
std::deque<plugin::internal::Definition> load_plugin_library(const std::string& library_path);

}  // namespace gpuworth
