#include <algorithm>

#include "app/cli/commands/commands.h"
#include "app/cli/commands/talk_controller.h"
#include "app/cli/terminal/terminal.h"
#include "app/session/explain_session.h"
#include "app/session/kernel_watcher.h"
#include "app/session/key_bindings.h"
#include "app/session/live_session.h"
#include "app/session/plugin_watcher.h"
#include "app/ui/capture_controller.h"
#include "app/ui/screen.h"

namespace gpuworth {
namespace {

ExitCode run_headless_fallback(Options options) {
  if (options.replay_path)
    throw InputError("there is no display; `gpuworth render --replay FILE --out DIRECTORY` needs none");
  if (options.live_stats_duration) throw InputError("--live-stats needs a display, or SDL_VIDEODRIVER=offscreen");
  notice("there is no display, so here is a short benchmark instead");
  options.problems = {options.get_problem()};
  const ExitCode exit_code = run_benchmarks(options, {quick_budget, interactive_timeouts});
  print("\nTo see the window without a display: gpuworth render --out frames\n");
  return exit_code;
}

void print_frame_time(const TimelinePoint& point) {
  print(fmt::format("{} {:.4f} ms\n", point.method, point.round_trip.count()));
}

void handle_input(const Input& input, State& state) {
  for (const std::string& key : input.keys) {
    if (const auto action = find_key_action(state, key)) dispatch(state, *action);
  }
  if (!input.dropped_files.empty()) dispatch(state, action::OpenFiles{input.dropped_files});
  if (input.wants_to_quit || was_interrupted()) dispatch(state, action::Quit{});
}

/// The window stays up for a named method that cannot run, and says why; the exit code says so too.
ExitCode report_unavailable_method(const Options& options, const State& state) {
  const std::vector<Result>& results = state.snapshot->displayed.results;
  const auto named = std::ranges::find(results, options.get_selected_method(), &Result::method);
  if (named == results.end() || named->status != Status::unavailable || state.recording) return ExitCode::success;
  notice(fmt::format("{}: unavailable: {}", named->method, named->reason));
  return ExitCode::cannot_run;
}

/// For --live-stats. Returns nothing until `duration` has passed or the method has failed.
std::optional<ExitCode> report_live_stats(Seconds duration, const State& state, const DisplayRateMeter& meter,
                                          const Display& display) {
  const Result* result = state.find_selected_result();
  if (result == nullptr) return std::nullopt;
  if (result->status != Status::ok) {
    notice(fmt::format("{}: {}: {}", result->method, name_of(result->status), result->reason));
    return is_fault(result->status) ? ExitCode::failure : ExitCode::cannot_run;
  }
  if (meter.get_elapsed_time() < duration) return std::nullopt;
  const double seconds = meter.get_elapsed_time().count();
  print(fmt::format(
      "{}, {}: {:.1f} displayed results/s, {:.1f} frames/s, round trip {}\n{} in {:.1f} s at {}x{}, drawn by {}\n",
      format_problem_title(state.snapshot->displayed.problem.shape), result->method,
      static_cast<double>(meter.get_result_count()) / seconds, static_cast<double>(meter.get_frame_count()) / seconds,
      format_time(result->round_trip), format_count(meter.get_result_count(), "verified result"), seconds,
      display.size().width, display.size().height, display.renderer()));
  return ExitCode::success;
}

}  // namespace

ExitCode show_window(const Options& options, State state) {
  Display display(Display::Kind::window, options.window_size);
  Screen screen;
  CaptureController capture_controller(state, options.settings, notice);
  KernelWatcher kernel_watcher;
  PluginWatcher plugin_watcher(options.plugins);
  ExplainSession explain_session;
  ReplaySession replay_session(*options.registry);
  std::optional<LiveSession> live_session;
  const LiveOptions live_options{options.timeout, options.runs_in_process};
  const auto stop_sessions = [&] {
    live_session.reset();
    explain_session = {};
  };
  std::optional<TalkController> talk_controller;
  if (state.presentation) talk_controller.emplace(options, *state.presentation);
  const auto start = Clock::now();
  std::optional<ExitCode> stats_exit_code;
  for (; !state.should_quit && !stats_exit_code; display.wait_for_next_frame()) {
    state.now = Clock::now() - start;
    const Input input = display.take_input();
    handle_input(input, state);
    if (talk_controller) talk_controller->update(state, input);
    kernel_watcher.poll(state);
    plugin_watcher.poll(state, stop_sessions);
    state.display_size = get_image_size(display.size());
    if (live_session) live_session->update(state);
    replay_session.update(state);
    explain_session.update(state);
    display.set_title(format_window_title(state));
    if (live_session && !live_session->may_draw(state, talk_controller && talk_controller->has_recent_input(state)))
      continue;

    std::vector<Action> clicked;
    display.set_full_screen(state.is_full_screen);
    display.draw(state.settings, [&](Canvas& canvas) { clicked = screen.draw(canvas, state); });
    capture_controller.update(state, display);
    state.shows_slide() || state.is_blank ? display.show_if_changed() : display.show();
    for (const Action& action : clicked) dispatch(state, action);

    // Started after the first frame, which then has the processor to itself.
    if (!live_session && !state.main_recording) {
      live_session.emplace(*options.registry, live_options, options.prints_frame_times ? print_frame_time : nullptr);
    }
    if (live_session) live_session->report_frame(state, Display::wait_until_drawn);
    if (live_session && options.live_stats_duration)
      stats_exit_code =
          report_live_stats(*options.live_stats_duration, state, live_session->get_display_rate_meter(), display);
  }
  capture_controller.finish();
  return stats_exit_code ? *stats_exit_code : report_unavailable_method(options, state);
}

ExitCode window_command(const Options& options) {
  const BackendRegistry& registry = *options.registry;
  State state = options.replay_path ? make_replay_state(registry, make_replay_options(options),
                                                        read_replay(*options.replay_path, registry), std::nullopt)
                                    : State{.registry = &registry,
                                            .request = make_initial_request(options),
                                            .metric = get_default_metric(options.page)};
  return Display::is_possible() ? show_window(options, std::move(state)) : run_headless_fallback(options);
}

}  // namespace gpuworth
