#include "app/cli/commands/talk_controller.h"

#include "app/cli/commands/commands.h"
#include "app/session/scene_source.h"

namespace gpuworth {
namespace {

constexpr Seconds controls_timeout{3};
/// Longer than the animation that reveals times.
constexpr Seconds input_response_duration{1};

}  // namespace

TalkController::TalkController(const Options& options, const Presentation& presentation) : options_(options) {
  if (options.scenes_path && options.scenes_path != stock_presentation_name)
    watcher_.emplace(*options.scenes_path, presentation);
}

void TalkController::update(State& state, const Input& input) {
  const bool is_saved = watcher_ && watcher_->poll_for_change(state.now);
  if (is_saved) reload_presentation(state);
  if (input.has_mouse_activity) controls_end_time_ = state.now + controls_timeout;
  state.shows_controls = state.now < controls_end_time_;
  if (is_saved || input.has_mouse_activity || !input.keys.empty())
    input_response_end_time_ = state.now + input_response_duration;
  console_.update(state);
}

void TalkController::reload_presentation(State& state) {
  try {
    replace_presentation(state, load_presentation(options_));
    report_undrawable_texts(*state.presentation);
    if (watcher_) watcher_->watch_files(*state.presentation);
    console_.print_message("reloaded " + state.presentation->name);
  } catch (const InputError& error) {
    console_.print_message(fmt::format("{}\nthe talk is not reloaded", error.what()));
    state.show_toast("The talk is not reloaded: the terminal lists the errors.", true);
  }
}

}  // namespace gpuworth
