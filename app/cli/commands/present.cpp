#include "app/cli/commands/commands.h"
#include "app/presentation/presentation_runner.h"
#include "app/session/actions.h"
#include "app/ui/display.h"

namespace gpuworth {
namespace {

State make_replayed_presentation_state(const Options& options, const std::string& replay_path) {
  Report report = read_replay(replay_path, *options.registry);
  const bool plays_own_scenes = !options.scenes_path && !report.presentation_text.empty();
  return make_replay_state(*options.registry, make_replay_options(options), std::move(report),
                           plays_own_scenes ? std::nullopt : std::optional(load_presentation(options)));
}

State make_live_presentation_state(const Options& options) {
  const auto presentation = std::make_shared<const Presentation>(load_presentation(options));
  require_runnable(*presentation, *open_client(options));
  State state{.registry = options.registry.get(),
              .request = {.device_settings = options.device_settings, .kernels = options.kernels},
              .presentation = presentation};
  dispatch(state, action::GoToScene{0});
  return state;
}

}  // namespace

ExitCode present_command(const Options& options) {
  State state = options.replay_path ? make_replayed_presentation_state(options, *options.replay_path)
                                    : make_live_presentation_state(options);
  report_undrawable_texts(*state.presentation);
  if (!Display::is_possible()) {
    throw InputError(
        "{} is a good talk of {}, but there is no display; `gpuworth render --scenes FILE --out talk.mp4` needs none",
        state.presentation->name, format_count(state.presentation->scenes.size(), "scene"));
  }
  return show_window(options, std::move(state));
}

}  // namespace gpuworth
