#include "app/video/live_recorder.h"

namespace gpuworth {
namespace {

constexpr size_t live_fps = 30;
constexpr size_t most_waiting = 3;

}  // namespace

LiveRecorder::LiveRecorder(const std::filesystem::path& path, FrameSize size) : path_(path), size_(size) {
  Video::require_usable(path, live_fps);
  encoding_ = std::async(std::launch::async, [this] { encode(); });
}

LiveRecorder::~LiveRecorder() { stop(); }

void LiveRecorder::keep_up(const std::function<SharedFrame()>& grab) {
  const size_t due = static_cast<size_t>(Seconds(Clock::now() - start_).count() * live_fps) + 1;
  const size_t repeats = due - std::exchange(frame_count_, due);
  const std::scoped_lock lock(mutex_);
  if (repeats == 0 || stopping_) return;
  if (waiting_.size() < most_waiting) waiting_.push_back({grab(), 0});
  waiting_.back().repeats += repeats;
  wake_.notify_one();
}

void LiveRecorder::stop() {
  const std::scoped_lock lock(mutex_);
  stopping_ = true;
  wake_.notify_one();
}

bool LiveRecorder::is_saved() {
  if (encoding_.wait_for(Seconds(0)) != std::future_status::ready) return false;
  encoding_.get();
  return true;
}

void LiveRecorder::encode() {
  Video video(path_, size_, live_fps);
  while (true) {
    std::unique_lock lock(mutex_);
    wake_.wait(lock, [&] { return stopping_ || !waiting_.empty(); });
    if (waiting_.empty()) break;
    const Shot shot = waiting_.front();
    waiting_.pop_front();
    lock.unlock();
    for (size_t i = 0; i < shot.repeats; ++i) video.add(shot.frame);
  }
  path_ = video.commit_as_new_file();
}

}  // namespace gpuworth
