#pragma once

#include <filesystem>
#include <string>

namespace gpuworth::portable {

/// PoCL and Mesa can abort a process in which they meet, if they were built on different versions of
/// LLVM. Says so if the two in `libraries` were, without loading either; otherwise nothing.
std::string llvm_clash(const std::filesystem::path& libraries);

/// Where the system keeps its shared libraries.
std::filesystem::path system_libraries();
bool has_loaded_llvm();

}  // namespace gpuworth::portable
