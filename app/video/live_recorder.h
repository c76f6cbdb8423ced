#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <future>
#include <mutex>

#include "app/video/video.h"

namespace gpuworth {

/// Records the window in real time. The window never waits for the encoder: if that falls behind, it is
/// given the same frame again.
class LiveRecorder {
 public:
  LiveRecorder(const std::filesystem::path& path, FrameSize size);
  LiveRecorder(const LiveRecorder&) = delete;
  LiveRecorder& operator=(const LiveRecorder&) = delete;
  /// Waits until the video is saved.
  ~LiveRecorder();

  /// Calls `grab` if a frame is due.
  void keep_up(const std::function<SharedFrame()>& grab);
  void stop();
  /// Whether the video has been saved. Throws if it could not be.
  bool is_saved();

  /// Call it only once `is_saved`.
  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] FrameSize size() const { return size_; }

 private:
  struct Shot {
    SharedFrame frame;
    size_t repeats;
  };

  void encode();

  std::filesystem::path path_;
  FrameSize size_;
  Clock::time_point start_ = Clock::now();
  size_t frame_count_ = 0;
  std::mutex mutex_;
  std::condition_variable wake_;
  std::deque<Shot> waiting_;
  bool stopping_ = false;
  std::future<void> encoding_;
};

}  // namespace gpuworth
