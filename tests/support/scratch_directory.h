#pragma once

#include <unistd.h>

#include <filesystem>
#include <string>

namespace gpuworth {

/// An empty directory that is removed with its contents. A process has one at a time.
struct ScratchDirectory {
  ScratchDirectory() { create_directory(path); }
  ScratchDirectory(const ScratchDirectory&) = delete;
  ScratchDirectory& operator=(const ScratchDirectory&) = delete;
  ~ScratchDirectory() { remove_all(path); }

  const std::filesystem::path path =
      std::filesystem::temp_directory_path() / ("gpuworth-test-" + std::to_string(getpid()));
};

}  // namespace gpuworth
