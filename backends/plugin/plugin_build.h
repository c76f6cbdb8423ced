#pragma once

#include "core/base/temporary_directory.h"
#include "gpuworth/plugin.h"

namespace gpuworth {

/// One version of a plugin's file, compiled and described, or the reason why that failed.
struct PluginBuild {
  std::string source;  ///< Empty for a .so file.
  std::string errors;  ///< In the format of `normalize_compiler_log`. Empty on success.

  std::vector<std::string> dependency_paths;  ///< The file, and the user's headers that it includes.
  uint64_t dependency_fingerprint = 0;        ///< Their `stamp_of` when they were read.

  /// A private copy, so that every worker loads the same code whatever happens to the file or the cache.
  std::string library_path;
  std::shared_ptr<TemporaryDirectory> directory;
  size_t key = 0;  ///< Equal for builds of the same code.
  std::vector<plugin::internal::Signature> signatures;
};

/// `path` is C++ source or a shared library. None of its code runs in this process. `on_compile` is called if the
/// cache does not have it. Throws only `Cancelled`.
PluginBuild build_plugin(const std::string& path, const std::function<bool()>& is_cancelled,
                         const std::function<void()>& on_compile);

}  // namespace gpuworth
