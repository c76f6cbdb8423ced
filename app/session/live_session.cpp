#include "app/session/live_session.h"

#include <fmt/format.h>

#include <ranges>

#include "app/session/scene_source.h"

namespace gpuworth {
namespace {

constexpr Seconds frame_rate_interval{0.5};
constexpr Milliseconds max_window_frame_interval{500};
constexpr Milliseconds max_talk_frame_interval{100};

PresentationPlan make_presentation_plan(const State& state) {
  if (!state.presentation) return {};
  const SceneSource source = find_current_source(state);
  // These views animate, and compute in the background.
  const bool needs_machine = state.request.page == Page::live || state.request.page == Page::explain;
  return {.presentation = state.presentation,
          .scene_index = state.scene_index,
          .opens_problem = !state.shows_slide() && !state.recording && !source.is_pending && source.error.empty(),
          .awaits_scene = source.is_pending,
          .measures_other_scenes = state.find_current_scene() != nullptr && !needs_machine && !source.is_pending};
}

bool is_measuring_current_scene(const State& state) {
  const PresentationResults& results = *state.presentation_results;
  return results.active_index &&
         results.find_measurement(*state.find_current_scene()) == &results.measurements.at(*results.active_index);
}

/// Whether the user no longer wants the step in hand. Showing more rows, or running them all, can wait for it.
bool should_cancel_step(MeasurementRequest previous, const State& state) {
  const MeasurementRequest& next = state.request;
  if (next.plan.awaits_scene) return !is_measuring_current_scene(state);
  if (!next.plan.opens_problem) return !next.plan.measures_other_scenes;
  if (!previous.plan.opens_problem) return true;
  previous.plan = next.plan;
  if (next.page == Page::explain && previous.page != next.page) return true;
  const Result* selected = state.find_selected_result();
  previous.generation = next.generation;
  previous.shows_all_methods = next.shows_all_methods;
  if (previous.page != Page::sweep && next.page != Page::sweep && next.page != Page::live) previous.page = next.page;
  if (next.runs_all_rows || (selected != nullptr && selected->method == state.snapshot->activity.method))
    previous.runs_all_rows = next.runs_all_rows;
  return previous != next;
}

}  // namespace

LiveSession::LiveSession(const BackendRegistry& registry, const LiveOptions& options, SampleListener on_sample)
    : on_sample_(std::move(on_sample)), store_(registry), thread_(registry, options, store_, gate_) {}

void LiveSession::update(State& state) {
  const auto is_submitted = [&] {
    return submitted_request_ && submitted_request_->generation == state.request.generation;
  };
  if (state.is_frozen && is_submitted()) return;
  store_.update([&](ResultStore::Contents& contents) { contents.display_size = state.display_size; });
  const auto previous = std::exchange(snapshot_, store_.make_snapshot(state.request));
  if (snapshot_->presentation_results) state.presentation_results = snapshot_->presentation_results;
  apply_current_source(state);
  state.snapshot = snapshot_;
  handle_news(state, *previous);
  state.request.plan = make_presentation_plan(state);
  if (is_submitted() && submitted_request_->plan != state.request.plan) ++state.request.generation;
  if (!is_submitted()) {
    const bool cancels_step = submitted_request_ && should_cancel_step(*submitted_request_, state);
    submitted_request_ = std::make_shared<const MeasurementRequest>(state.request);
    thread_.submit_request(submitted_request_, cancels_step);
  }
  // Started here, a result has the whole frame to arrive in, and cannot replace one that has not been drawn.
  if (state.request.page == Page::live && !state.is_frozen) thread_.allow_next_step();
}

void LiveSession::handle_news(State& state, const Snapshot& previous) {
  const Snapshot& snapshot = *state.snapshot;
  if (snapshot.problem_open_count != previous.problem_open_count) {
    if (state.toast.is_error) state.toast = {};
    if (const auto& warnings = snapshot.displayed.problem.warnings; !warnings.empty())
      state.show_toast(fmt::format("{}", fmt::join(warnings, "; ")), false);
  }
  if (on_sample_) {
    const size_t new_count =
        std::min(snapshot.total_sample_count - previous.total_sample_count, snapshot.timeline.size());
    std::ranges::for_each(
        std::views::drop(snapshot.timeline, std::ssize(snapshot.timeline) - static_cast<ptrdiff_t>(new_count)),
        on_sample_);
  }
  if (!snapshot.rejection || snapshot.rejection->generation != state.request.generation) return;
  if (!snapshot.has_problem() && !state.presentation) throw InputError("{}", snapshot.rejection->message);
  if (previous.rejection && previous.rejection->generation == snapshot.rejection->generation) return;
  state.show_toast(snapshot.rejection->message, true);
  // If the accepted request is itself the one that failed, going back to it would only fail again.
  if (!snapshot.has_problem() || snapshot.accepted_request->generation == state.request.generation) return;
  const uint64_t generation = state.request.generation;
  state.request = *snapshot.accepted_request;
  state.request.generation = generation + 1;
}

bool LiveSession::may_draw(const State& state, bool has_recent_input) const {
  Milliseconds interval = max_window_frame_interval;
  if (state.is_measuring_presentation()) interval = has_recent_input ? max_talk_frame_interval : Milliseconds::max();
  return thread_.is_cancelling() || gate_.may_draw(store_.get_stage() == Stage::running, interval);
}

void LiveSession::report_frame(State& state, void (*wait_until_drawn)()) {
  ++frame_count_;
  display_rate_meter_.add_frame(state.is_frozen ? nullptr : state.find_displayed_frame(), state.now);
  const std::optional<double> result_rate = display_rate_meter_.get_recent_rate();
  if (const Seconds elapsed = Clock::now() - frame_count_start_; elapsed > frame_rate_interval) {
    state.frames_per_second = static_cast<double>(std::exchange(frame_count_, 0)) / elapsed.count();
    frame_count_start_ = Clock::now();
    if (!state.is_frozen) state.displayed_results_per_second.reset();
  }
  // The figure holds between those updates, so that it can be read.
  if (!state.is_frozen && (!result_rate || !state.displayed_results_per_second))
    state.displayed_results_per_second = result_rate;
  gate_.report_frame(wait_until_drawn);
  if (submitted_request_ && !state.is_frozen && state.request.page != Page::live) thread_.allow_next_step();
}

}  // namespace gpuworth
