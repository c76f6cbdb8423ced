#pragma once

#include <atomic>
#include <thread>

#include "app/session/live_scheduler.h"
#include "app/session/render_gate.h"

namespace gpuworth {

/// Runs a `LiveScheduler`, one step for each frame, so that the window never waits.
class MeasurementThread {
 public:
  MeasurementThread(const BackendRegistry& registry, const LiveOptions& options, ResultStore& store, RenderGate& gate);

  /// Replaces any request that has not been taken up yet.
  void submit_request(std::shared_ptr<const MeasurementRequest> request, bool cancels_current_step);
  void allow_next_step();
  /// Whether the step in hand is for a request that has been cancelled.
  [[nodiscard]] bool is_cancelling() const { return current_generation_ < min_generation_; }

 private:
  void run(const std::stop_token& stop);

  ResultStore& store_;
  RenderGate& gate_;
  std::mutex mutex_;
  std::condition_variable_any has_work_;
  std::shared_ptr<const MeasurementRequest> pending_request_;
  bool is_step_allowed_ = false;
  std::atomic<uint64_t> current_generation_ = 0;
  std::atomic<uint64_t> min_generation_ = 0;
  std::stop_token stop_token_;
  LiveScheduler scheduler_;
  std::jthread thread_;  ///< Last, so that it ends before the rest is destroyed.
};

}  // namespace gpuworth
