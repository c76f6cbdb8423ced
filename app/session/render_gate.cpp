#include "app/session/render_gate.h"

namespace gpuworth {

void RenderGate::set_mode(Mode mode) {
  const std::scoped_lock lock(mutex_);
  mode_ = mode;
}

void RenderGate::close_after_next_frame(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  mode_ = Mode::closing;
  mode_changed_.wait(lock, stop, [&] { return mode_ == Mode::closed; });
}

bool RenderGate::may_draw(bool is_method_running, Milliseconds max_frame_interval) const {
  const std::scoped_lock lock(mutex_);
  const bool is_closed = mode_ == Mode::closed || (mode_ == Mode::closed_during_runs && is_method_running);
  return !is_closed || Clock::now() - last_frame_time_ > max_frame_interval;
}

void RenderGate::report_frame(void (*wait_until_drawn)()) {
  const std::scoped_lock lock(mutex_);
  if (mode_ == Mode::closing) {
    wait_until_drawn();
    mode_ = Mode::closed;
    mode_changed_.notify_one();
  }
  last_frame_time_ = Clock::now();
}

}  // namespace gpuworth
