#include "app/presentation/presentation.h"

#include <fmt/format.h>

#include <algorithm>

#include "app/presentation/caption.h"
#include "app/presentation/presentation_limits.h"

namespace gpuworth {

std::vector<const LocatedText*> Slide::get_texts() const {
  std::vector<const LocatedText*> texts{&title, &note};
  for (const LocatedText& bullet : bullets) texts.push_back(&bullet);
  return texts;
}

size_t Scene::get_reveal_count() const {
  if (page != Page::slide) return is_a_guess ? 1 : 0;
  return slide.reveals_bullets ? slide.bullets.size() : 0;
}

const Scene* Presentation::find_scene(std::string_view scene_name) const {
  const auto scene = std::ranges::find(scenes, scene_name, &Scene::name);
  return scene == scenes.end() || scene_name.empty() ? nullptr : &*scene;
}

Presentation Presentation::select_source_scenes(size_t scene_index) const {
  const Scene& scene = scenes.at(scene_index);
  std::vector<Scene> sources;
  if (scene.page != Page::slide) sources.push_back(scene);
  for (const LocatedText* pattern : scene.slide.get_texts()) {
    replace_fields(pattern->text, [&](const Field& field) {
      if (!std::ranges::contains(sources, field.scene_name, &Scene::name))
        sources.push_back(*find_scene(field.scene_name));
      return "";
    });
  }
  return {name, "", sources};
}

std::vector<std::string> Presentation::get_file_paths() const {
  std::vector<std::string> paths;
  for (const Scene& scene : scenes) {
    paths.insert(paths.end(), scene.problem.files.begin(), scene.problem.files.end());
    if (!scene.slide.image_path.empty()) paths.push_back(scene.slide.image_path);
    if (!scene.replay_path.empty() && scene.replay_path != builtin_replay_name) paths.push_back(scene.replay_path);
  }
  return paths;
}

void Presentation::check_each_scene(const std::function<void(const Scene&)>& check) const {
  std::vector<std::string> faults;
  for (const Scene& scene : scenes) {
    if (faults.size() == max_reported_presentation_errors) break;
    try {
      check(scene);
    } catch (const InputError& error) {
      faults.push_back(fmt::format("{}:{}: {}", name, scene.line, error.what()));
    }
  }
  if (!faults.empty()) throw InputError("{}", fmt::join(faults, "\n"));
}

}  // namespace gpuworth
