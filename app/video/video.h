#pragma once

#include "app/video/ffmpeg.h"
#include "app/video/frame_sink.h"

namespace gpuworth {

/// An .mp4 or a .gif, encoded by ffmpeg in memory that does not grow with its length.
class Video final : public FrameSink {
 public:
  static bool is_video(const std::filesystem::path& path);
  /// Throws now if writing it is bound to fail later.
  static void require_usable(const std::filesystem::path& path, size_t fps);

  Video(const std::filesystem::path& path, FrameSize size, size_t fps);

  void add(const SharedFrame& frame) override;
  /// Saves it as the output of `render`, with that command's marker.
  void commit(std::string_view results) override;
  /// Saves it with no marker, and under another name if its path exists. Returns the path used.
  std::filesystem::path commit_as_new_file();

 private:
  /// Returns the path of the finished draft.
  std::filesystem::path finish_encoding();

  std::filesystem::path path_;
  bool is_gif_;
  TemporaryDirectory draft_;
  Ffmpeg encoder_;
};

}  // namespace gpuworth
