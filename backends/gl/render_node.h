#pragma once

#include <filesystem>

#include "core/backend/backend_descriptor.h"

/// What Linux knows about a GPU and GL does not.
namespace gpuworth::gl {

/// Whether the GPU with this sysfs directory works in the host's memory. False if the directory does not tell.
bool is_integrated_gpu(const std::filesystem::path& device_directory);

/// Why GL found no GPU, if `node_directory` (/dev/dri) has a render node all the same.
std::optional<InstallationFault> diagnose_render_nodes(const std::filesystem::path& node_directory);

}  // namespace gpuworth::gl
