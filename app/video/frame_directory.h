#pragma once

#include <deque>
#include <future>

#include "app/video/frame_sink.h"
#include "core/base/output_guard.h"

namespace gpuworth {

/// PNG frames and results.json. They replace those of an earlier render.
class FrameDirectory final : public FrameSink {
 public:
  /// Throws `InputError` now if writing there is bound to fail later, or would overwrite `json_path`.
  static void require_usable(const std::filesystem::path& directory, const std::filesystem::path& json_path);
  /// Has `guard` check each file that a render of `frame_count` frames would replace or delete.
  static void require_replaceable(const std::filesystem::path& output_directory, size_t frame_count,
                                  const OutputGuard& guard);

  explicit FrameDirectory(std::filesystem::path directory);
  ~FrameDirectory() override;

  /// Encodes on other threads.
  void add(const SharedFrame& frame) override;
  void commit(std::string_view results) override;

 private:
  void write_until_pending(size_t count);

  std::filesystem::path directory_;
  bool is_new_;
  std::unique_ptr<TemporaryDirectory> draft_;
  size_t frame_count_ = 0;
  SharedFrame latest_;
  std::deque<std::shared_future<std::string>> pending_;
};

}  // namespace gpuworth
