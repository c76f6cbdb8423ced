#include "app/session/plugin_watcher.h"

#include "core/base/file.h"

namespace gpuworth {

PluginWatcher::PluginWatcher(const std::vector<std::shared_ptr<PluginModule>>& modules) {
  for (const auto& plugin_module : modules) {
    const PluginBuild& build = plugin_module->get_build();
    plugins_.push_back({plugin_module.get(), build.dependency_paths, build.dependency_fingerprint, 0});
  }
}

void PluginWatcher::poll(State& state, const std::function<void()>& stop_sessions) {
  if (state.now < next_poll_time_ || state.recording || state.main_recording) return;
  next_poll_time_ = state.now + Seconds(0.05);
  for (WatchedPlugin& watched : plugins_) {
    if (watched.build.valid() && watched.build.wait_for(Seconds(0)) == std::future_status::ready)
      finish_build(watched, state, stop_sessions);
    start_build_if_saved(watched, state);
  }
}

void PluginWatcher::start_build_if_saved(WatchedPlugin& watched, State& state) {
  // Only once it is unchanged from one poll to the next: a file is empty or missing in the middle of a save.
  const uint64_t fingerprint = stamp_of(watched.paths);
  if (std::exchange(watched.polled_fingerprint, fingerprint) != fingerprint ||
      std::exchange(watched.built_fingerprint, fingerprint) == fingerprint)
    return;
  const std::string& path = watched.plugin_module->get_file().path;
  std::packaged_task<PluginBuild(std::stop_token)> task(
      [path](const std::stop_token& stop) { return build_plugin(path, [&] { return stop.stop_requested(); }, [] {}); });
  watched.build = task.get_future();
  watched.build_thread = std::jthread(std::move(task));  // This cancels the build of an earlier save.
  state.show_toast(fmt::format("Compiling {}…", path), false);
}

void PluginWatcher::finish_build(WatchedPlugin& watched, State& state, const std::function<void()>& stop_sessions) {
  PluginBuild build = watched.build.get();
  watched.paths = build.dependency_paths;
  watched.built_fingerprint = build.dependency_fingerprint;
  const PluginFile& file = watched.plugin_module->get_file();
  const auto replays_plugin = [&](const Scene& scene) {
    return scene.replay && scene.problem.operation != nullptr && scene.problem.operation->plugin_file == &file;
  };
  const bool has_recorded_results =
      state.presentation && std::ranges::any_of(state.presentation->scenes, replays_plugin);
  const bool has_new_code = watched.plugin_module->accept_source(build, has_recorded_results);
  if (const std::string& errors = file.compile_errors; !errors.empty())
    return state.show_toast(fmt::format("{}: {}", file.path, errors.substr(0, errors.find('\n'))), true);
  state.toast = {};
  if (!has_new_code) return;

  stop_sessions();
  const bool has_new_arrays = watched.plugin_module->reload(std::move(build));
  // The problem's size and files were for the previous arrays.
  Problem& problem = state.request.problem;
  if (has_new_arrays && problem.operation->plugin_file == &file)
    problem = {.operation = problem.operation, .seed = problem.seed};
  state.snapshot = std::make_shared<const Snapshot>();
  state.presentation_results = std::make_shared<const PresentationResults>();
  state.is_frozen = false;
  state.show_toast(fmt::format("Reloaded {}", file.path), false);
}

}  // namespace gpuworth
