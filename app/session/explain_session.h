#pragma once

#include <future>
#include <list>
#include <thread>

#include "app/session/state.h"
#include "core/trace/method_trace.h"

namespace gpuworth {

/// Fills the Explain view's panes with the recording's traces, or else with traces that it makes in the background.
class ExplainSession {
 public:
  /// Never blocks. Leaving the view, or saving a kernel, cancels the traces that are no longer needed.
  void update(State& state);
  /// The same, but waits for the traces. Throws `Cancelled` once `is_cancelled`.
  void update_and_wait(State& state, const SimulationCancellation& is_cancelled);

 private:
  struct Task {
    std::string method;
    Shape shape;
    std::optional<std::string> user_source;
    bool is_needed = true;
    std::shared_future<ExplainPane> result{};
    std::jthread thread{};

    [[nodiscard]] bool is_finished() const { return result.wait_for(Seconds(0)) == std::future_status::ready; }
  };

  ExplainPane make_pane(const State& state, const std::string& id);
  Task& find_or_start_task(const BackendRegistry& registry, const MethodDescriptor& method, const Shape& shape);

  std::list<Task> tasks_;  ///< The last needed comes first.
  size_t scene_index_ = 0;
};

/// The traces that a replay of `state` shows: those of each Explain scene, or of its one view.
/// With a `scene_index`, only that scene is traced.
std::vector<SharedTrace> collect_traces(State state, std::optional<size_t> scene_index,
                                        const SimulationCancellation& is_cancelled);

}  // namespace gpuworth
