#pragma once

#include "app/presentation/presentation.h"
#include "app/session/settings.h"
#include "app/video/frame.h"
#include "core/worker/benchmark_client.h"

namespace gpuworth {

class PluginModule;

/// The command line, parsed and validated. Each command reads the part that it offers.
struct Options {
  std::vector<std::shared_ptr<PluginModule>> plugins;
  std::shared_ptr<const BackendRegistry> registry;  ///< With a method for each of `kernels`.
  std::vector<UserKernel> kernels;
  std::vector<Problem> problems;  ///< None if the user stated none. A preset may have several.
  const Preset* preset = nullptr;
  std::vector<std::string> methods;  ///< Ids or globs.
  Transfer transfer = Transfer::automatic;
  DeviceSettings device_settings;
  std::optional<Seconds> timeout;
  size_t operation_count = 1;
  bool runs_in_process = false;
  bool flushes_caches = false;
  bool prints_frame_times = false;
  bool is_forced = false;
  bool includes_previews = false;

  std::optional<std::string> new_kernel_backend;
  std::optional<std::string> out_path;
  std::optional<std::string> json_path;
  std::optional<std::string> csv_path;
  std::optional<std::string> replay_path;
  std::optional<std::string> scenes_path;
  std::optional<size_t> scene_index;      ///< From 0.
  std::vector<std::string> result_paths;  ///< What `report` reads.
  std::optional<size_t> frame_count;
  size_t frames_per_second = 30;
  std::optional<FrameSize> window_size;
  Page page = Page::race;
  SettingsOverrides settings;
  std::optional<Seconds> live_stats_duration;

  /// The first stated one, or the default.
  [[nodiscard]] Problem get_problem() const {
    return problems.empty() ? Problem{registry->get_operations().front()} : problems.front();
  }
  /// From --method and --kernel.
  [[nodiscard]] std::vector<std::string> get_named_methods() const {
    std::vector<std::string> named = methods;
    for (const UserKernel& kernel : kernels) named.push_back(kernel.id);
    return named;
  }
  [[nodiscard]] std::string get_selected_method() const {
    const std::vector<std::string> named = get_named_methods();
    return named.empty() ? std::string(auto_method) : named.front();
  }
};

}  // namespace gpuworth
