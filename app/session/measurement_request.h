#pragma once

#include "app/presentation/presentation.h"
#include "core/worker/benchmark_client.h"

namespace gpuworth {

/// What a talk needs from the measurement thread. `LiveSession` derives it from the state.
struct PresentationPlan {
  std::shared_ptr<const Presentation> presentation{};  ///< Null outside a talk.
  size_t scene_index = 0;
  bool opens_problem = true;  ///< False for a slide, and for a scene that is replayed, pending or failed.
  bool awaits_scene = false;  ///< The current scene is pending, so it is measured first.
  bool measures_other_scenes = false;

  bool operator==(const PresentationPlan&) const = default;
};

/// What the user wants measured. Actions change it, and a session follows it.
struct MeasurementRequest {
  uint64_t generation = 1;  ///< Rises with each change.

  Problem problem{};
  size_t file_open_count = 0;  ///< Opening the same file again reads it again.
  const Preset* preset = nullptr;
  std::vector<MethodConfig> methods{};  ///< A preset's or a scene's, in place of the default ones.
  bool shows_all_methods = false;
  MethodConfig selected{std::string(auto_method)};
  bool runs_all_rows = false;  ///< Round-robin, rather than only the selected one.
  Transfer transfer = Transfer::automatic;

  Page page = Page::race;
  bool is_sweep_running = true;
  size_t sweep_restart_count = 0;

  DeviceSettings device_settings{};
  std::vector<UserKernel> kernels{};  ///< As last saved.
  PresentationPlan plan{};

  bool operator==(const MeasurementRequest&) const = default;
};

/// The request's own methods, all of them, or the default ones; and always the selected one.
std::vector<MethodConfig> select_rows(const MeasurementRequest& request, const BackendRegistry& registry);
std::vector<MethodConfig> select_sweep_rows(const MeasurementRequest& request, const BackendRegistry& registry);

}  // namespace gpuworth
