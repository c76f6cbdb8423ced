#pragma once

#include "core/backend/backend_registry.h"
#include "core/problem/problem.h"
#include "core/results/result.h"

/// A presentation, which users call a talk, and the TOML file that holds one. docs/talks.md describes the file.
namespace gpuworth {

/// Only a scene can be a `slide`.
enum class Page { race, sweep, source, limits, live, explain, slide };
constexpr auto names_of(Page /*tag*/) {
  return name_list("race", "sweep", "source", "limits", "live", "explain", "slide");
}

/// The time that a view opens with.
constexpr Metric get_default_metric(Page page) { return page == Page::limits ? Metric::kernel : Metric::round_trip; }

constexpr size_t max_operations_per_upload = 1024;

/// A value of the scene file, with its line for error messages.
struct LocatedText {
  std::string text{};
  size_t line = 0;

  bool operator==(const LocatedText&) const = default;
};

/// The contents of a scene with `view = "slide"`.
struct Slide {
  LocatedText title{};
  LocatedText note{};
  std::vector<LocatedText> bullets{};
  bool reveals_bullets = true;  ///< One by one.
  LocatedText code{};
  std::vector<size_t> highlighted_lines{};  ///< Of `code`, from 1.
  std::string image_path{};
  SharedPreview image{};  ///< Null until `load_slide_images`.

  /// The texts that may have fields: the title, the note and then the bullets.
  [[nodiscard]] std::vector<const LocatedText*> get_texts() const;
  bool operator==(const Slide&) const = default;
};

struct Scene {
  Problem problem{};
  std::vector<MethodConfig> methods{};
  Page page = Page::race;
  Metric metric = Metric::round_trip;
  MethodConfig selected{std::string(auto_method)};
  std::optional<MethodConfig> beside{};  ///< In the Source view, on the left.
  size_t operations_per_upload = 1;      ///< In the Sweep view.
  bool is_a_guess = false;               ///< The times are hidden at first.
  std::string caption{};
  std::string note{};
  Seconds duration{6};
  size_t line = 0;

  std::string name{};  ///< By which other scenes' fields refer to this one.
  LocatedText speaker_notes{};
  Slide slide{};
  std::string replay_path{};               ///< The result file to show if none of `methods` runs on a GPU.
  std::shared_ptr<const Report> replay{};  ///< Its contents, once they are loaded.

  [[nodiscard]] const std::string& get_title() const { return page == Page::slide ? slide.title.text : caption; }
  /// How many presses reveal all that is hidden at first.
  [[nodiscard]] size_t get_reveal_count() const;
  bool operator==(const Scene&) const = default;
};

struct Presentation {
  std::string name;
  std::string text;
  std::vector<Scene> scenes;

  /// May be null.
  [[nodiscard]] const Scene* find_scene(std::string_view scene_name) const;
  /// With only the scenes whose figures that scene shows: itself or, for a slide, those that its fields name.
  [[nodiscard]] Presentation select_source_scenes(size_t scene_index) const;
  /// The paths of the input files, images and result files that the scenes name.
  [[nodiscard]] std::vector<std::string> get_file_paths() const;
  /// Throws an `InputError` that lists what `check` throws for each scene, by line.
  void check_each_scene(const std::function<void(const Scene&)>& check) const;
};

/// The names, in place of paths, of the built-in talk and result file.
constexpr std::string_view stock_presentation_name = "stock";
constexpr std::string_view builtin_replay_name = "h100";

/// `path` may be `stock_presentation_name`. Throws `InputError` with every fault in the file, by line. Opens no other
/// file.
Presentation read_presentation(const std::string& path, const BackendRegistry& registry);
/// Files that scenes name are looked for beside `path`.
Presentation parse_presentation(const std::string& path, std::string text, const BackendRegistry& registry);
/// Adds a measured scene to the end of a talk, which need not exist yet.
void append_scene(const std::string& path, const Scene& scene);

}  // namespace gpuworth
