#pragma once

#include "app/session/state.h"

namespace gpuworth {

/// Where a measured scene's figures come from: a recording, its own replay file, or the live window's measurements.
struct SceneSource {
  bool is_pending = false;
  std::string error{};                        ///< Why it could not be measured.
  std::shared_ptr<const Report> recording{};  ///< Null in the live window, unless the scene is replayed.
  size_t recorded_set_index = 0;
  bool is_replay = false;
  const ResultSet* result_set = nullptr;  ///< Of a sweep, the requested size. It may have other scenes' methods too.
  const Sweep* sweep = nullptr;
};

SceneSource find_scene_source(const State& state, const Scene& scene);
/// That of the current scene. It is empty for a slide, and once the user has left the scene.
SceneSource find_current_source(const State& state);
/// Makes the state show the current scene's recording, or none.
void apply_current_source(State& state);

/// Decodes the slides' images, and reads the scenes' replay files: all of them or, with a `recording`, those of the
/// scenes for which it has no GPU. Throws `InputError`, by line.
void load_presentation_files(Presentation& presentation, const BackendRegistry& registry,
                             const Report* recording = nullptr);
/// Throws `InputError` with the scenes that neither `recording` nor their replay files have, by line.
void require_recorded(const Presentation& presentation, const Report& recording);

/// Shows a new version of the talk, at the same scene. Throws `InputError` if the state's recording lacks a scene.
void replace_presentation(State& state, Presentation presentation);

}  // namespace gpuworth
