#pragma once

#include "app/session/live_frame_simulator.h"
#include "app/session/result_store.h"
#include "app/session/state.h"

namespace gpuworth {

/// `path` may be `builtin_replay_name`.
Report read_replay(const std::string& path, const BackendRegistry& registry);
/// Appends each sweep's requested size to the result sets, so that it can be shown like any other.
std::shared_ptr<const Report> make_recording(Report report);

struct ReplayOptions {
  std::optional<std::string> path{};    ///< Of the result file, if the results were not measured just now.
  std::optional<std::string> method{};  ///< The one that the user named.
  Page page = Page::race;
  std::vector<UserKernel> kernels{};
  std::optional<size_t> scene_index{};  ///< The only scene that will be shown.
};

/// With no `presentation`, plays the report's own if it has one. Throws `InputError` if the report is empty, or lacks
/// the named method or a problem of the presentation.
State make_replay_state(const BackendRegistry& registry, const ReplayOptions& options, Report report,
                        std::optional<Presentation> presentation);

/// The index of the result set that suits the scene best. Nothing if none has its problem.
std::optional<size_t> find_recorded_set(const Report& recording, const Scene& scene);
/// Throws `InputError`, which lists the recording's problems, if there is no such result set.
void require_recorded_set(const Report& recording, const Scene& scene);
/// The sweep that has that result set's problem. May be null.
const Sweep* find_recorded_sweep(const Report& recording, size_t set_index);
/// With only those methods, unless there are none.
ResultSet filter_result_set(const ResultSet& result_set, const std::vector<MethodConfig>& methods);
Sweep filter_sweep(Sweep sweep, const std::vector<MethodConfig>& methods);
/// Shows all the rows of one of the recording's result sets.
void select_recorded_set(State& state, size_t index);

/// Gives a state snapshots of its recording. What they show depends only on the state and the state's clock.
class ReplaySession {
 public:
  explicit ReplaySession(const BackendRegistry& registry) : store_(registry) {}

  /// Once a frame. Does nothing unless the state shows a recording.
  void update(State& state);

 private:
  void load_recorded_set(const State& state);
  void advance_timeline(const State& state);
  void advance_live_frame(const State& state);

  ResultStore store_;
  std::optional<std::tuple<std::shared_ptr<const Report>, size_t, size_t, Problem, std::vector<MethodConfig>>>
      loaded_key_;
  size_t played_sample_count_ = 0;
  LiveFramePool frame_pool_;
  std::optional<LiveFrameSimulator> frame_simulator_;
};

}  // namespace gpuworth
