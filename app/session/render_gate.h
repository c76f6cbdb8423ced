#pragma once

#include <condition_variable>
#include <mutex>
#include <stop_token>

#include "core/base/units.h"

namespace gpuworth {

/// Keeps the window from drawing while a verdict, a sweep or a peak rate is timed, except for a frame that is
/// overdue.
class RenderGate {
 public:
  // For the measurement thread.

  void open() { set_mode(Mode::open); }
  void close_during_runs() { set_mode(Mode::closed_during_runs); }
  /// Waits until the window has drawn one more frame, or until `stop`.
  void close_after_next_frame(const std::stop_token& stop);

  // For the window's thread.

  [[nodiscard]] bool may_draw(bool is_method_running, Milliseconds max_frame_interval) const;
  /// If the gate is about to close, first calls `wait_until_drawn`, so that no drawing is left in the driver's queue.
  void report_frame(void (*wait_until_drawn)());

 private:
  enum class Mode { open, closed_during_runs, closing, closed };

  void set_mode(Mode mode);

  mutable std::mutex mutex_;
  std::condition_variable_any mode_changed_;
  Mode mode_ = Mode::open;
  Clock::time_point last_frame_time_;
};

}  // namespace gpuworth
