#pragma once

#include <filesystem>

#include "core/problem/inputs.h"
#include "core/problem/problem.h"

namespace gpuworth {

/// Opens the problem's files or sets up its generators. With fewer files than inputs, the last file serves the rest.
/// Throws `InputError`, before any large allocation, if the problem is invalid or cannot fit in memory.
Inputs open_inputs(const Problem& problem);

/// Whether the extension, in any letter case and before any .gz, is one that matrix files go by.
bool is_matrix_file(const std::filesystem::path& path);

}  // namespace gpuworth
