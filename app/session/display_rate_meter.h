#pragma once

#include <deque>

#include "app/session/live_frame.h"

namespace gpuworth {

/// Counts the results that reach the screen. One that was replaced before it was drawn does not count.
class DisplayRateMeter {
 public:
  /// Once for each frame of the window. `frame` is null if it showed no result. That, or another row, restarts the
  /// count.
  void add_frame(const LiveFrame* frame, Seconds now);

  /// Over the last second, or between the last two results if that is longer. Nothing until there are two.
  [[nodiscard]] std::optional<double> get_recent_rate() const;

  // Since the first result, which is not counted.
  [[nodiscard]] size_t get_result_count() const { return result_count_; }
  [[nodiscard]] size_t get_frame_count() const { return frame_count_; }
  [[nodiscard]] Seconds get_elapsed_time() const { return elapsed_time_; }

 private:
  MethodConfig row_{};
  uint64_t serial_ = 0;
  std::deque<Seconds> recent_times_{};
  Seconds start_time_{};
  Seconds elapsed_time_{};
  size_t result_count_ = 0;
  size_t frame_count_ = 0;
};

}  // namespace gpuworth
