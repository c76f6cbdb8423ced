#pragma once

#include <future>
#include <list>
#include <thread>

#include "app/session/state.h"
#include "backends/plugin/plugin_module.h"

namespace gpuworth {

/// Builds a plugin again, in the background, when the user saves it or a header that it includes.
class PluginWatcher {
 public:
  explicit PluginWatcher(const std::vector<std::shared_ptr<PluginModule>>& modules);

  /// Once a frame. If there is new code, it calls `stop_sessions`, which must end every thread and worker that uses
  /// the operations, and then reloads them and clears the state's results.
  void poll(State& state, const std::function<void()>& stop_sessions);

 private:
  struct WatchedPlugin {
    PluginModule* plugin_module;
    std::vector<std::string> paths;
    uint64_t built_fingerprint;
    uint64_t polled_fingerprint;
    std::future<PluginBuild> build{};
    std::jthread build_thread{};
  };

  static void start_build_if_saved(WatchedPlugin& watched, State& state);
  static void finish_build(WatchedPlugin& watched, State& state, const std::function<void()>& stop_sessions);

  Seconds next_poll_time_{};
  std::list<WatchedPlugin> plugins_;
};

}  // namespace gpuworth
