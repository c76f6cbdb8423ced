#pragma once

#include <sys/types.h>

#include "core/base/file.h"

namespace gpuworth {

/// One run of the ffmpeg program, with no shell. It works inside a directory of ours, so that no name of the
/// user's is ever among its arguments. Destroying it before `finish` kills it.
class Ffmpeg {
 public:
  /// Throws unless it is on the PATH.
  static void require_installed();

  /// `options` is split at its spaces.
  Ffmpeg(const std::filesystem::path& directory, const std::string& options);
  Ffmpeg(const Ffmpeg&) = delete;
  Ffmpeg& operator=(const Ffmpeg&) = delete;
  ~Ffmpeg();

  /// To its standard input. This and `finish` throw with its error output if it has failed.
  void write(std::span<const std::byte> bytes);
  void finish();

 private:
  Descriptor log_;  ///< In memory, since the disk may be full.
  Descriptor input_;
  pid_t pid_ = 0;
};

}  // namespace gpuworth
