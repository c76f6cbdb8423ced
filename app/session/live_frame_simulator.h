#pragma once

#include "app/session/live_frame.h"
#include "core/backend/backend_registry.h"
#include "core/measurement/benchmark_instance.h"
#include "core/results/result.h"

namespace gpuworth {

/// The Live view's frames in a replay or a render, where the measured method may be on another machine. The host's
/// tuned method computes them, in this process and at a size that is quick, and its times are not used.
class LiveFrameSimulator {
 public:
  /// For inputs from files, it uses their previews, or generated inputs if those are missing or invalid.
  LiveFrameSimulator(const BackendRegistry& registry, const ProblemInfo& problem);

  /// The latest result that a method with this `round_trip` has delivered by `now`. Null if no host method can
  /// compute it.
  std::shared_ptr<const LiveFrame> get_frame(LiveFramePool& pool, const MethodConfig& row, Milliseconds round_trip,
                                             Seconds now, ImageSize display_size);

 private:
  std::optional<Inputs> inputs_;
  bool has_substitute_inputs_ = false;
  std::unique_ptr<Device> device_;
  std::unique_ptr<BenchmarkInstance> instance_;
  std::shared_ptr<const LiveFrame> frame_;
  Seconds frame_time_{};
};

}  // namespace gpuworth
