#include <bit>

#include "app/session/actions.h"
#include "app/session/scene_source.h"

namespace gpuworth::action {
namespace {

class ViewReducer {
 public:
  explicit ViewReducer(State& state) : state_(state), request_(state.request) {}

  void operator()(const SetPage& set) {
    request_.page = set.page;
    request_.is_sweep_running = true;
    if (set.page != Page::source) state_.metric = get_default_metric(set.page);
  }
  void operator()(const NextPage& /*next*/) { (*this)(SetPage{get_next_enumerator(request_.page, Page::explain)}); }
  void operator()(const SetMetric& set) { state_.metric = set.metric; }
  void operator()(const NextMetric& /*next*/) {
    state_.metric = get_next_enumerator(state_.metric, Metric::first_call);
  }
  void operator()(const SetOperations& set) {
    if (request_.page != Page::sweep) return;
    state_.operations_per_upload = std::clamp<size_t>(set.count, 1, max_operations_per_upload);
    state_.metric = Metric::round_trip;
  }
  void operator()(const StepOperations& step) {
    if (request_.page == Page::explain) return apply_action(state_, ExplainAction{StepTrace{step.by}});
    (*this)(SetOperations{step.by > 0 ? std::bit_ceil(state_.operations_per_upload + 1)
                                      : std::bit_floor(state_.operations_per_upload - 1)});
  }
  void operator()(const ToggleBeside& /*toggle*/) {
    if (request_.page == Page::explain) return apply_action(state_, ExplainAction{TogglePinnedMethod{}});
    const auto row = state_.find_selected_row();
    const bool was_shown = std::exchange(request_.page, Page::source) == Page::source;
    if ((state_.beside && was_shown) || !row) return state_.beside.reset();
    state_.beside = state_.snapshot->rows[*row];
    apply_action(state_, RequestAction{StepRow{1}});
  }
  void operator()(const Scroll& scroll) {
    if (request_.page == Page::source) state_.scroll += scroll.by;
  }

  void operator()(const GoToScene& go) {
    const Scene& scene = state_.presentation->scenes.at(go.index);
    request_ = {.problem = scene.problem,
                .methods = scene.methods,
                .selected = scene.selected,
                .runs_all_rows = true,
                .page = scene.page,
                .device_settings = request_.device_settings,
                .kernels = request_.kernels};
    if (go.index != state_.scene_index) state_.reveal_time = state_.now;
    state_.scene_index = go.index;
    state_.metric = scene.metric;
    state_.operations_per_upload = scene.operations_per_upload;
    state_.beside = scene.beside;
    state_.hides_times = scene.is_a_guess;
    state_.visible_bullet_count = scene.slide.reveals_bullets ? 0 : scene.slide.bullets.size();
    state_.is_blank = false;
    state_.scroll = 0;
    state_.overlay = Overlay::none;
    state_.toast = {};
    apply_current_source(state_);
  }
  /// A speaker who has left a scene is taken back to it by a step back.
  void operator()(const StepScene& step) {
    if (std::exchange(state_.is_blank, false)) return;
    if (state_.hides_times && step.by > 0) return (*this)(ToggleHidden{});
    if (!state_.presentation || step_bullets(step.by)) return;
    const bool is_in_scene = state_.find_current_scene() != nullptr;
    const size_t index = step_index(state_.scene_index, is_in_scene ? step.by : std::max(step.by, 0),
                                    state_.presentation->scenes.size());
    const bool goes_back = index < state_.scene_index;
    if (index != state_.scene_index || !is_in_scene || step.by < 0) (*this)(GoToScene{index});
    if (goes_back) state_.visible_bullet_count = state_.presentation->scenes[index].slide.bullets.size();
  }
  void operator()(const StepSceneList& step) {
    state_.scene_list_index = step_index(state_.scene_list_index, step.by, state_.presentation->scenes.size());
    state_.typed_scene_number = 0;
  }
  /// A digit that would make the number too large begins a new one.
  void operator()(const TypeSceneDigit& type) {
    const size_t scene_count = state_.presentation->scenes.size();
    size_t& number = state_.typed_scene_number;
    number = number * 10 + type.digit <= scene_count ? number * 10 + type.digit : std::min(type.digit, scene_count);
    if (number > 0) state_.scene_list_index = number - 1;
  }
  void operator()(const ToggleBlank& /*toggle*/) {
    state_.is_blank = !state_.is_blank;
    state_.overlay = Overlay::none;
  }
  void operator()(const ToggleHidden& /*toggle*/) {
    state_.hides_times = !state_.hides_times;
    state_.reveal_time = state_.now;
  }
  void operator()(const ToggleFrozen& /*toggle*/) { state_.is_frozen = !state_.is_frozen; }
  void operator()(const ToggleTheme& /*toggle*/) {
    state_.settings.theme = get_next_enumerator(state_.settings.theme, Theme::light);
  }
  void operator()(const StepScale& step) {
    state_.settings.scale = std::clamp(state_.settings.scale + 10 * step.by, Settings::min_scale, Settings::max_scale);
  }
  void operator()(const ToggleOverlay& toggle) {
    if (toggle.overlay == Overlay::none) state_.toast = {};
    const bool changes_request =
        toggle.overlay != Overlay::none && toggle.overlay != Overlay::help && toggle.overlay != Overlay::scenes;
    if (changes_request && (state_.shows_slide() || !require_live(state_))) return;
    state_.scene_list_index = state_.scene_index;
    state_.typed_scene_number = 0;
    state_.overlay = state_.overlay == toggle.overlay ? Overlay::none : toggle.overlay;
  }
  void operator()(const ToggleFullScreen& /*toggle*/) { state_.is_full_screen = !state_.is_full_screen; }
  void operator()(const RequestCapture& request) {
    state_.toast = {};  // It would be in the capture.
    state_.pending_captures.push_back(request.capture);
  }
  void operator()(const Quit& /*quit*/) { state_.should_quit = true; }

 private:
  /// Returns whether there was a bullet to show or to hide.
  bool step_bullets(int by) {
    if (!state_.shows_slide()) return false;
    const Slide& slide = state_.presentation->scenes.at(state_.scene_index).slide;
    if (!slide.reveals_bullets) return false;
    const size_t count = step_index(state_.visible_bullet_count, by, slide.bullets.size() + 1);
    return std::exchange(state_.visible_bullet_count, count) != count;
  }

  State& state_;
  MeasurementRequest& request_;
};

}  // namespace

void apply_action(State& state, const ViewAction& action) {
  const bool needs_problem = std::holds_alternative<SetPage>(action) || std::holds_alternative<NextPage>(action) ||
                             std::holds_alternative<ToggleBeside>(action) ||
                             std::holds_alternative<ToggleHidden>(action) ||
                             std::holds_alternative<ToggleFrozen>(action);
  if (!needs_problem || !state.shows_slide()) std::visit(ViewReducer(state), action);
}

}  // namespace gpuworth::action
