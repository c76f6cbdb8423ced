#pragma once

#include <filesystem>
#include <span>

#include "core/problem/array_descriptor.h"

namespace gpuworth {

/// Throws `InputError` unless the extension of `path` names a format that can hold this output.
void require_savable(const std::filesystem::path& path, const ArrayDescriptor& array);
void save_output(const std::filesystem::path& path, const ArrayDescriptor& array, std::span<const std::byte> output);

}  // namespace gpuworth
