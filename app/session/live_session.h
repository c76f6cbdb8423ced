#pragma once

#include "app/session/display_rate_meter.h"
#include "app/session/measurement_thread.h"
#include "app/session/state.h"

namespace gpuworth {

/// The window's side of measuring live: it submits the state's request, and gives the state snapshots.
class LiveSession {
 public:
  using SampleListener = std::function<void(const TimelinePoint&)>;

  LiveSession(const BackendRegistry& registry, const LiveOptions& options, SampleListener on_sample = {});

  /// Once a frame. A rejected request gives way to the last accepted one, with a toast; if there was none, its
  /// `InputError` is thrown, except in a talk.
  void update(State& state);
  /// While a talk is measured, a frame interrupts a timed run only if `has_recent_input`.
  [[nodiscard]] bool may_draw(const State& state, bool has_recent_input) const;
  /// Allows one more step, which `update` does in the Live view. If that needs the machine to itself,
  /// `wait_until_drawn` is called first.
  void report_frame(State& state, void (*wait_until_drawn)());
  [[nodiscard]] const DisplayRateMeter& get_display_rate_meter() const { return display_rate_meter_; }

 private:
  void handle_news(State& state, const Snapshot& previous);

  SampleListener on_sample_;
  ResultStore store_;
  RenderGate gate_;
  std::shared_ptr<const MeasurementRequest> submitted_request_;
  std::shared_ptr<const Snapshot> snapshot_ = std::make_shared<const Snapshot>();
  Clock::time_point frame_count_start_ = Clock::now();
  size_t frame_count_ = 0;
  DisplayRateMeter display_rate_meter_;
  MeasurementThread thread_;
};

}  // namespace gpuworth
