#include "app/session/explain_session.h"

#include "app/session/actions.h"
#include "app/session/replay_session.h"
#include "app/session/scene_source.h"
#include "core/trace/trace_shapes.h"

namespace gpuworth {
namespace {

constexpr size_t max_cached_trace_count = 16;

/// A replay need not have the user's kernel, so its trace is found by `id` alone.
SharedTrace find_recorded_trace(const State& state, const std::string& id, const Shape& shape) {
  if (!state.recording) return nullptr;
  const auto found = std::ranges::find_if(
      state.recording->traces, [&](const SharedTrace& trace) { return trace->method == id && trace->shape == shape; });
  return found == state.recording->traces.end() ? nullptr : *found;
}

}  // namespace

void ExplainSession::update(State& state) {
  for (Task& task : tasks_) task.is_needed = false;
  std::vector<ExplainPane> panes;
  // Tracing would disturb the timings of a scene that is still being measured.
  if (state.request.page == Page::explain && state.snapshot->has_problem() && !find_current_source(state).is_pending) {
    for (const std::string& id : select_explained_methods(state)) panes.push_back(make_pane(state, id));
  }
  tasks_.remove_if([](const Task& task) { return !task.is_needed && !task.is_finished(); });
  while (tasks_.size() > max_cached_trace_count) tasks_.pop_back();

  const bool is_new_scene = std::exchange(scene_index_, state.scene_index) != state.scene_index;
  if (panes != state.explain.panes || is_new_scene)
    state.explain = {std::move(panes), state.explain.is_playing || is_new_scene, 0, state.now};
}

void ExplainSession::update_and_wait(State& state, const SimulationCancellation& is_cancelled) {
  for (update(state); std::ranges::any_of(state.explain.panes, &ExplainPane::is_pending); update(state)) {
    if (is_cancelled && is_cancelled()) throw Cancelled();
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
}

ExplainPane ExplainSession::make_pane(const State& state, const std::string& id) {
  const Shape shape = reduce_to_trace_shape(state.snapshot->displayed.problem.shape);
  const auto method = find_traceable_method(*state.registry, *shape.operation, id);
  if (const SharedTrace recorded = find_recorded_trace(state, method ? (*method)->id : id, shape))
    return {id, recorded};
  if (!method) return {id, nullptr, method.error()};

  // The registry has a user's kernel as it was first read, and the request as it was last saved.
  const auto kernel = std::ranges::find(state.request.kernels, id, &UserKernel::id);
  const Task& task = find_or_start_task(
      *state.registry, kernel != state.request.kernels.end() ? describe_user_kernel(*kernel) : **method, shape);
  return task.is_finished() ? ExplainPane{id, task.result.get().trace, task.result.get().error} : ExplainPane{id};
}

ExplainSession::Task& ExplainSession::find_or_start_task(const BackendRegistry& registry,
                                                         const MethodDescriptor& method, const Shape& shape) {
  const auto found = std::ranges::find_if(tasks_, [&](const Task& task) {
    return task.method == method.id && task.shape == shape && task.user_source == method.user_source;
  });
  if (found != tasks_.end()) {
    tasks_.splice(tasks_.begin(), tasks_, found);
    found->is_needed = true;
    return *found;
  }
  std::packaged_task<ExplainPane(std::stop_token)> run_trace([&registry, method, shape](const std::stop_token& stop) {
    ExplainPane pane{method.id};
    try {
      pane.trace = std::make_shared<const MethodTrace>(
          trace_method(registry, method, shape, [&] { return stop.stop_requested(); }));
    } catch (const std::exception& error) {
      pane.error = error.what();
    }
    return pane;
  });
  Task& task = tasks_.emplace_front(Task{method.id, shape, method.user_source});
  task.result = run_trace.get_future().share();
  task.thread = std::jthread(std::move(run_trace));
  return task;
}

std::vector<SharedTrace> collect_traces(State state, std::optional<size_t> scene_index,
                                        const SimulationCancellation& is_cancelled) {
  std::vector<SharedTrace> traces = state.main_recording->traces;
  ReplaySession replay_session(*state.registry);
  ExplainSession explain_session;
  for (size_t index = 0; index < (state.presentation ? state.presentation->scenes.size() : 1); ++index) {
    if (index != scene_index.value_or(index)) continue;
    if (state.presentation) dispatch(state, action::GoToScene{index});
    if (state.request.page != Page::explain) continue;
    replay_session.update(state);
    explain_session.update_and_wait(state, is_cancelled);
    for (const ExplainPane& pane : state.explain.panes) {
      if (pane.trace && !std::ranges::contains(traces, pane.trace)) traces.push_back(pane.trace);
    }
  }
  return traces;
}

}  // namespace gpuworth
