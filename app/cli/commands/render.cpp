#include <algorithm>
#include <cmath>

#include "app/cli/commands/reporting.h"
#include "app/cli/output_options.h"
#include "app/cli/terminal/terminal.h"
#include "app/presentation/presentation_runner.h"
#include "app/session/explain_session.h"
#include "app/session/scene_text.h"
#include "app/ui/display.h"
#include "app/ui/screen.h"
#include "app/ui/svg_document.h"
#include "app/video/frame_directory.h"
#include "app/video/render_marker.h"
#include "app/video/video.h"
#include "core/base/file.h"
#include "core/results/report_file.h"

namespace gpuworth {
namespace {

constexpr size_t default_frame_count = 60;

/// The rows of the window. A method that was named is measured with only the host's baseline and best beside it.
Report measure_problem(const Options& options) {
  const BackendRegistry& registry = *options.registry;
  MeasurementRequest request = make_initial_request(options);
  const auto client = open_client(options);
  if (request.page == Page::sweep) {
    Sweep sweep = sweep_with_progress(*client, options, select_sweep_rows(request, registry));
    return {.machine = client->describe_machine(), .result_sets = {}, .sweeps = {std::move(sweep)}};
  }
  const OperationDescriptor& operation = *request.problem.operation;
  const std::string method = request.selected.method = resolve_method(*client, operation, request.selected.method);
  std::vector<MethodConfig> rows = select_rows(request, registry);
  if (!options.methods.empty() && options.preset == nullptr) {
    const MethodDescriptor* host_tuned = find_tuned_method(registry.get_host_backend(), operation);
    std::erase_if(rows, [&](const MethodConfig& row) {
      const MethodDescriptor* descriptor = registry.find_method(operation, row.method);
      return row.method != method && descriptor->role != MethodRole::baseline && descriptor != host_tuned;
    });
  }
  ResultSet result_set = measure_with_progress(*client, request.problem, rows,
                                               {quick_budget, interactive_timeouts.apply_override(options.timeout),
                                                method, selected_method_timeouts.apply_override(options.timeout)});
  // The Explain view has defaults of its own for `auto`, which may be a CPU method.
  return {client->describe_machine(),
          {std::move(result_set)},
          request.page == Page::explain ? options.get_selected_method() : method};
}

Report measure_presentation(const Options& options, const Presentation& presentation) {
  const auto client = open_client(options);
  require_runnable(presentation, *client);
  PresentationRunner runner(options.timeout);
  runner.set_scenes(presentation.scenes, *client);
  ProgressBar bar;
  while (const auto index = runner.find_next_measurement()) {
    runner.run_step(*index, *client,
                    [&](const Progress& next) { bar.show(runner.get_results().progress, "measuring " + next.method); });
  }
  return runner.make_report(client->describe_machine());
}

/// What a speaker would press, by frame. Time counts frames, so a video is the same length on any machine.
struct Script {
  std::multimap<size_t, Action> actions_by_frame;
  size_t frame_count = 0;
};

/// `presentation` may be null.
Script make_script(const Options& options, const Presentation* presentation) {
  if (presentation == nullptr) return {{}, options.frame_count.value_or(default_frame_count)};
  Script script;
  Seconds elapsed{};
  for (size_t index = 0; index < presentation->scenes.size(); ++index) {
    const Scene& scene = presentation->scenes[index];
    elapsed += scene.duration;
    const size_t begin = script.frame_count;
    script.frame_count =
        std::max<size_t>(begin + 1, std::llround(elapsed.count() * static_cast<double>(options.frames_per_second)));
    script.actions_by_frame.emplace(begin, action::GoToScene{index});
    const size_t length = script.frame_count - begin;
    if (scene.is_a_guess) script.actions_by_frame.emplace(begin + length * 2 / 5, action::ToggleHidden{});
    const size_t bullet_count = scene.slide.reveals_bullets ? scene.slide.bullets.size() : 0;
    // The title alone gets half a bullet's time.
    for (size_t bullet = 0; bullet < bullet_count; ++bullet)
      script.actions_by_frame.emplace(begin + length * (2 * bullet + 1) / (2 * bullet_count + 1), action::StepScene{1});
  }
  script.frame_count = options.frame_count.value_or(script.frame_count);
  return script;
}

void draw_frames(const Options& options, const Script& script, State& state, Display& display, FrameSink& sink) {
  Screen screen;
  ReplaySession session(*options.registry);
  ExplainSession explain_session;
  ProgressBar bar;
  state.display_size = get_image_size(display.size());
  state.shows_controls = !state.presentation;
  for (size_t frame = 0; frame < script.frame_count; ++frame) {
    if (was_interrupted()) throw Cancelled();
    state.now = Seconds(static_cast<double>(frame) / static_cast<double>(options.frames_per_second));
    for (auto [entry, end] = script.actions_by_frame.equal_range(frame); entry != end; ++entry)
      dispatch(state, entry->second);
    session.update(state);
    explain_session.update_and_wait(state, was_interrupted);
    display.draw(state.settings, [&](Canvas& canvas) { screen.draw(canvas, state); });
    sink.add(display.frame());
    bar.show(static_cast<double>(frame) / static_cast<double>(script.frame_count), "drawing");
  }
}

bool is_svg_path(const std::string& path) { return lower_case_extension(path) == ".svg"; }

bool is_still_path(const std::string& path) { return lower_case_extension(path) == ".png" || is_svg_path(path); }

/// The file's contents: the state's scene or view with all revealed, and without controls.
std::string draw_still(const std::string& path, State state, Display& display) {
  const Scene* scene = state.find_current_scene();
  state.visible_bullet_count = scene != nullptr ? scene->slide.bullets.size() : 0;
  state.hides_times = state.shows_controls = false;
  state.reveal_time.reset();
  state.display_size = get_image_size(display.size());
  ReplaySession(*state.registry).update(state);
  ExplainSession().update_and_wait(state, was_interrupted);
  state.explain.start_step = state.explain.find_worst_step();

  const bool is_svg = is_svg_path(path);
  Screen screen;
  std::string svg;
  display.draw(state.settings, [&](Canvas& canvas) {
    SvgDocument document;
    if (is_svg) canvas.record_svg(document);
    screen.draw(canvas, state);
    svg = document.format_document(ImGui::GetIO().DisplaySize, canvas.ink(theme::background),
                                   scene != nullptr ? format_scene_label(*scene) : format_window_title(state));
  });
  return is_svg ? add_svg_marker(svg) : add_png_marker(encode_png(*display.frame()));
}

void require_output_usable(const Options& options, const std::string& path) {
  if (is_still_path(path)) {
    if (options.frame_count) throw InputError("--frames is not for a still, and {} is one", path);
    return require_writable(path);
  }
  if (options.scene_index) throw InputError("--scene gives a still, so --out must end in .png or .svg");
  Video::is_video(path) ? Video::require_usable(path, options.frames_per_second)
                        : FrameDirectory::require_usable(path, options.json_path.value_or(""));
}

/// `presentation` may be null.
void require_still_scene(const Options& options, const Presentation* presentation) {
  if (presentation == nullptr) {
    if (options.scene_index > 0U) throw InputError("--scene can only be 1 without a talk: give --scenes FILE");
  } else if (options.scene_index.value_or(presentation->scenes.size() == 1 ? 0 : SIZE_MAX) >=
             presentation->scenes.size()) {
    throw InputError("a still of {} needs a --scene from 1 to {}", presentation->name, presentation->scenes.size());
  }
}

void require_output_replaceable(const std::string& path, const OutputGuard& guard, size_t frame_count) {
  if (Video::is_video(path) || is_still_path(path)) {
    guard.require_render_file_replaceable(path, [&] { return has_render_marker(path); });
  } else {
    FrameDirectory::require_replaceable(path, frame_count, guard);
  }
}

/// Warns if not. The file is written regardless, since other programs can still read it.
bool check_replayable(std::string_view results) {
  try {
    require_replayable_size("--replay will refuse these results", results);
    return true;
  } catch (const InputError& error) {
    notice(error.what());
    return false;
  }
}

}  // namespace

ExitCode render_command(const Options& options) {
  if (!options.out_path) throw InputError("render needs --out: a directory, an .mp4, a .gif, a .png or an .svg");
  const std::string& path = *options.out_path;
  auto presentation = options.scenes_path ? std::optional(load_presentation(options)) : std::nullopt;
  const bool is_video = Video::is_video(path);
  const bool is_still = is_still_path(path);
  require_output_usable(options, path);

  // Whatever can be refused is refused before the display opens and before measuring.
  const bool is_replay = options.replay_path.has_value();
  Report report = options.replay_path ? read_replay(*options.replay_path, *options.registry) : Report{};
  const auto make_state = [&] {
    return make_replay_state(*options.registry, make_replay_options(options), report, presentation);
  };
  State state = is_replay ? make_state() : State{};
  if (state.presentation) presentation = *state.presentation;
  if (is_still) require_still_scene(options, presentation ? &*presentation : nullptr);
  const Script script = make_script(options, presentation ? &*presentation : nullptr);
  // An SVG's viewer draws its text.
  if (presentation && !is_svg_path(path)) report_undrawable_texts(*presentation, options.scene_index);
  const OutputGuard guard = make_output_guard(options, presentation);
  require_result_files_replaceable(options, guard);
  require_output_replaceable(path, guard, script.frame_count);
  const FrameSize size = options.window_size.value_or(FrameSize{});
  Display display(Display::Kind::offscreen, size);

  if (!is_replay && presentation) {
    report = measure_presentation(
        options, is_still ? presentation->select_source_scenes(options.scene_index.value_or(0)) : *presentation);
  } else if (!is_replay) {
    report = measure_problem(options);
  }
  if (was_interrupted()) throw Cancelled();
  const ExitCode exit_code = is_replay ? ExitCode::success : report_failures(report, options.get_named_methods());
  if (exit_code == ExitCode::cannot_run) return exit_code;
  if (!is_still || options.json_path)
    report.traces = collect_traces(make_state(), options.scene_index, was_interrupted);
  // A still's results lack the other scenes, so they cannot play the talk.
  if (presentation && (!is_still || is_replay)) report.presentation_text = presentation->text;
  const std::string results = (is_video || is_still) && !options.json_path ? "" : report_to_json(report);
  // The file's figures are rounded, and the frames must show the digits that a replay of it will.
  if (!is_replay && !results.empty() && check_replayable(results))
    report = report_from_json("results", results, *options.registry);
  state = make_state();
  state.settings = options.settings.apply_to({});
  // Here and before the commit, for a file that has appeared in the meantime.
  require_result_files_replaceable(options, guard);
  if (options.json_path) deliver(*options.json_path, results);

  if (is_still) {
    const std::string contents = draw_still(path, std::move(state), display);
    if (was_interrupted()) throw Cancelled();
    require_output_replaceable(path, guard, 1);
    write_file(path, contents);
    notice("wrote " + path);
    return exit_code;
  }
  std::unique_ptr<FrameSink> sink;
  if (is_video) sink = std::make_unique<Video>(path, size, options.frames_per_second);
  if (!is_video) sink = std::make_unique<FrameDirectory>(path);
  draw_frames(options, script, state, display, *sink);
  require_output_replaceable(path, guard, script.frame_count);
  sink->commit(results);
  notice(fmt::format("wrote {}{} to {}", format_count(script.frame_count, "frame"), is_video ? "" : " and results.json",
                     path));
  return exit_code;
}

}  // namespace gpuworth
