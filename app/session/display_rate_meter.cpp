#include "app/session/display_rate_meter.h"

#include <utility>

namespace gpuworth {

void DisplayRateMeter::add_frame(const LiveFrame* frame, Seconds now) {
  if (frame == nullptr || frame->row != row_) *this = {};
  if (frame == nullptr) return;
  if (recent_times_.empty()) {
    row_ = frame->row;
    serial_ = frame->serial;
    start_time_ = recent_times_.emplace_back(now);
    return;
  }
  ++frame_count_;
  elapsed_time_ = now - start_time_;
  if (std::exchange(serial_, frame->serial) == frame->serial) return;
  ++result_count_;
  recent_times_.push_back(now);
  while (recent_times_.size() > 2 && now - recent_times_.front() > Seconds(1)) recent_times_.pop_front();
}

std::optional<double> DisplayRateMeter::get_recent_rate() const {
  if (recent_times_.size() < 2 || recent_times_.back() == recent_times_.front()) return std::nullopt;
  return static_cast<double>(recent_times_.size() - 1) / (recent_times_.back() - recent_times_.front()).count();
}

}  // namespace gpuworth
