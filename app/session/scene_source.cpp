#include "app/session/scene_source.h"

#include "app/presentation/presentation_limits.h"
#include "app/presentation/slide_image.h"
#include "app/session/actions.h"
#include "app/session/replay_session.h"
#include "core/base/input_limit.h"

namespace gpuworth {
namespace {

/// A method that failed on a GPU counts, so that a replay never hides a fault.
bool has_gpu_result(const Report& recording, const Scene& scene) {
  const auto index = find_recorded_set(recording, scene);
  return index && std::ranges::any_of(scene.methods, [&](const MethodConfig& config) {
           const Result* result = find_result(recording.result_sets[*index], config);
           return result != nullptr && result->device.kind == DeviceKind::gpu;
         });
}

SceneSource make_recorded_source(const std::shared_ptr<const Report>& recording, const Scene& scene, bool is_replay) {
  const auto index = find_recorded_set(*recording, scene);
  if (!index) return {.error = "the recording does not have this scene"};
  return {.recording = recording,
          .recorded_set_index = *index,
          .is_replay = is_replay,
          .result_set = &recording->result_sets[*index],
          .sweep = scene.page == Page::sweep ? find_recorded_sweep(*recording, *index) : nullptr};
}

/// The index in `next` of the scene that `scene` has become: the nearest with its name or title, or else `index`.
size_t find_reloaded_scene(const Presentation& next, const Scene& scene, size_t index) {
  const auto is_same = [&](size_t candidate_index) {
    if (candidate_index >= next.scenes.size()) return false;
    const Scene& candidate = next.scenes[candidate_index];
    return scene.name.empty() ? !scene.get_title().empty() && candidate.get_title() == scene.get_title()
                              : candidate.name == scene.name;
  };
  for (size_t distance = 0; distance <= max_presentation_scenes; ++distance) {
    if (is_same(index + distance)) return index + distance;
    if (distance <= index && is_same(index - distance)) return index - distance;
  }
  return std::min(index, next.scenes.size() - 1);
}

}  // namespace

SceneSource find_scene_source(const State& state, const Scene& scene) {
  if (state.main_recording) {
    return scene.replay && !has_gpu_result(*state.main_recording, scene)
               ? make_recorded_source(scene.replay, scene, true)
               : make_recorded_source(state.main_recording, scene, state.is_main_recording_from_file);
  }
  const std::optional<bool> is_replayed = state.presentation_results->is_replayed(scene);
  if (is_replayed == true) return make_recorded_source(scene.replay, scene, true);
  const SceneMeasurement* measurement = state.presentation_results->find_measurement(scene);
  if (!is_replayed.has_value() || measurement == nullptr || !measurement->is_finished(scene.methods))
    return {.is_pending = true};
  const Sweep* sweep = measurement->sweep.get();
  return {.error = measurement->error,
          .result_set = sweep != nullptr ? sweep->find_requested_point() : measurement->result_set.get(),
          .sweep = sweep};
}

SceneSource find_current_source(const State& state) {
  const Scene* scene = state.find_current_scene();
  return scene == nullptr || scene->page == Page::slide ? SceneSource{} : find_scene_source(state, *scene);
}

void apply_current_source(State& state) {
  if (state.find_current_scene() == nullptr) return;
  const SceneSource source = find_current_source(state);
  state.recording = source.recording;
  state.recorded_set_index = source.recorded_set_index;
  state.is_replay = source.is_replay;
}

void load_presentation_files(Presentation& presentation, const BackendRegistry& registry, const Report* recording) {
  load_slide_images(presentation);
  const auto needs_replay = [&](const Scene& scene) {
    return !scene.replay_path.empty() && !scene.replay && (recording == nullptr || !has_gpu_result(*recording, scene));
  };
  std::map<std::string, std::shared_ptr<const Report>> replays;
  presentation.check_each_scene([&](const Scene& scene) {
    if (!needs_replay(scene)) return;
    if (!replays.contains(scene.replay_path)) {
      require_within_limit(scene.replay_path, "count of replay files", replays.size() + 1,
                           max_presentation_replay_files);
      replays.emplace(scene.replay_path, make_recording(read_replay(scene.replay_path, registry)));
    }
    require_recorded_set(*replays.at(scene.replay_path), scene);
  });
  for (Scene& scene : presentation.scenes) {
    if (needs_replay(scene)) scene.replay = replays.at(scene.replay_path);
  }
}

void require_recorded(const Presentation& presentation, const Report& recording) {
  presentation.check_each_scene([&](const Scene& scene) {
    if (scene.page != Page::slide && !scene.replay) require_recorded_set(recording, scene);
  });
}

void replace_presentation(State& state, Presentation presentation) {
  load_presentation_files(presentation, *state.registry, state.main_recording.get());
  if (state.main_recording) require_recorded(presentation, *state.main_recording);
  const State before = state;
  const Scene& scene_before = before.presentation->scenes.at(before.scene_index);
  state.scene_index = find_reloaded_scene(presentation, scene_before, before.scene_index);
  state.presentation = std::make_shared<const Presentation>(std::move(presentation));
  dispatch(state, action::GoToScene{state.scene_index});
  state.is_blank = before.is_blank;
  if (scene_before.is_a_guess) state.hides_times = state.hides_times && before.hides_times;
  const size_t bullet_count = state.presentation->scenes[state.scene_index].slide.bullets.size();
  const bool showed_all_bullets = before.visible_bullet_count >= scene_before.slide.bullets.size();
  state.visible_bullet_count = showed_all_bullets
                                   ? bullet_count
                                   : std::clamp(before.visible_bullet_count, state.visible_bullet_count, bullet_count);
}

}  // namespace gpuworth
