#include "app/session/measurement_thread.h"

#include <utility>

namespace gpuworth {

MeasurementThread::MeasurementThread(const BackendRegistry& registry, const LiveOptions& options, ResultStore& store,
                                     RenderGate& gate)
    : store_(store),
      gate_(gate),
      scheduler_(registry, options, store, [this] { return is_cancelling() || stop_token_.stop_requested(); }),
      thread_(std::bind_front(&MeasurementThread::run, this)) {}

void MeasurementThread::submit_request(std::shared_ptr<const MeasurementRequest> request, bool cancels_current_step) {
  const std::scoped_lock lock(mutex_);
  if (cancels_current_step) min_generation_ = request->generation;
  pending_request_ = std::move(request);
  has_work_.notify_one();
}

void MeasurementThread::allow_next_step() {
  const std::scoped_lock lock(mutex_);
  is_step_allowed_ = true;
  has_work_.notify_one();
}

void MeasurementThread::run(const std::stop_token& stop) {
  stop_token_ = stop;
  const ProgressListener pause_drawing = [&](const Progress& next) {
    next.is_sampling ? gate_.close_after_next_frame(stop) : gate_.close_during_runs();
  };
  for (bool needs_new_request = false;;) {
    std::unique_lock lock(mutex_);
    has_work_.wait(lock, stop, [&] { return pending_request_ || (is_step_allowed_ && !needs_new_request); });
    if (stop.stop_requested()) return;
    const auto request = std::exchange(pending_request_, nullptr);
    if (request) current_generation_ = request->generation;
    is_step_allowed_ = needs_new_request = false;
    lock.unlock();

    try {
      if (request) scheduler_.accept_request(request);
      scheduler_.run_next_step(pause_drawing);
    } catch (const Cancelled&) {
      needs_new_request = true;
    } catch (const std::exception& error) {
      store_.update([&](ResultStore::Contents& contents) { contents.rejection = {current_generation_, error.what()}; });
      needs_new_request = true;
    }
    gate_.open();
    store_.update([](ResultStore::Contents& contents) { contents.activity = {}; });
  }
}

}  // namespace gpuworth
