#include "app/session/scene_text.h"

#include <ranges>
#include <sstream>

#include "app/session/replay_session.h"
#include "app/session/scene_source.h"
#include "core/base/control_characters.h"
#include "core/results/verdict_text.h"

namespace gpuworth {
namespace {

constexpr std::string_view estimate_suffix = " (Estimated.)";
constexpr size_t speaker_notes_width = 78;

std::optional<std::string> format_scene_figure(const Field& field, const Scene& scene, const SceneSource& source) {
  if (source.result_set == nullptr) return std::nullopt;
  const ResultSet result_set = filter_result_set(*source.result_set, scene.methods);
  if (!field.is_verdict()) {
    return format_field(field, result_set, [&](const Result& result) {
      return scene.metric == Metric::round_trip ? estimate_amortized_time(result, scene.operations_per_upload)
                                                : get_time(result, scene.metric);
    });
  }
  if (source.sweep == nullptr) return format_verdict(decide_verdict(result_set)).headline;
  const Sweep sweep = filter_sweep(*source.sweep, scene.methods);
  return format_verdict(decide_verdict(sweep)).headline;
}

/// Adds where the figures came from to `origins`.
FilledText fill_text(const State& state, const Scene& scene, std::string_view pattern,
                     std::vector<FigureOrigin>& origins, bool marks_replays = false) {
  bool has_estimate = false;
  FilledText filled = replace_fields(pattern, [&](const Field& field) -> std::string {
    const Scene& named = field.scene_name.empty() ? scene : *state.presentation->find_scene(field.scene_name);
    const SceneSource source = find_scene_source(state, named);
    if (source.is_pending) return "…";
    const std::optional<std::string> figure = format_scene_figure(field, named, source);
    if (!figure) return "[not measured]";
    has_estimate = has_estimate || (named.operations_per_upload > 1 && !field.is_verdict());
    auto origin = std::ranges::find(origins, source.recording.get(), &FigureOrigin::recording);
    if (origin == origins.end()) origin = origins.insert(origin, {source.recording.get(), source.is_replay});
    for (const Result& result : source.result_set->results) origin->devices.push_back(result.device);
    return marks_replays && source.is_replay ? *figure + std::string(replayed_figure_mark) : *figure;
  });
  if (has_estimate) filled.text += estimate_suffix;
  return filled;
}

/// Keeps the line breaks of `text`, and adds others at spaces.
std::string wrap_terminal_text(std::string_view text) {
  std::string wrapped;
  for (const auto line : std::views::split(text, '\n')) {
    std::istringstream words(escape_control_characters(std::string_view(line)));
    size_t column = 0;
    for (std::string word; words >> word; column += word.size()) {
      if (column > 0 && column + 1 + word.size() > speaker_notes_width) {
        wrapped += '\n';
        column = 0;
      }
      if (column++ > 0) wrapped += ' ';
      wrapped += word;
    }
    wrapped += '\n';
  }
  return wrapped;
}

}  // namespace

FilledSlide fill_slide(const State& state, const Scene& scene) {
  const auto fill_texts = [&](bool marks_replays) {
    FilledSlide filled;
    for (const LocatedText* text : scene.slide.get_texts())
      filled.texts.push_back(fill_text(state, scene, text->text, filled.origins, marks_replays));
    return filled;
  };
  const FilledSlide unmarked = fill_texts(false);
  return unmarked.origins.size() > 1 ? fill_texts(true) : unmarked;
}

FilledSlide fill_slide_with_placeholders(const Scene& scene) {
  FilledSlide filled;
  for (const LocatedText* text : scene.slide.get_texts()) {
    filled.texts.push_back(replace_fields(text->text, [](const Field& field) {
      if (field.is_verdict()) return "At 4096x4096 the CPU wins by 00.0×.";
      return field.names.size() == 1 ? "00.0 ms" : "00.0× as slow as";
    }));
  }
  return filled;
}

std::string format_scene_label(const Scene& scene) {
  if (scene.get_title().empty()) return fmt::format("{}, {}", scene.problem.operation->title, name_of(scene.page));
  return replace_fields(scene.get_title(), [](const Field& /*field*/) { return "…"; }).text;
}

std::string format_speaker_notes(const State& state) {
  const std::vector<Scene>& scenes = state.presentation->scenes;
  const Scene& scene = scenes.at(state.scene_index);
  std::string text = wrap_terminal_text(
      fmt::format("Scene {} of {}: {}", state.scene_index + 1, scenes.size(), format_scene_label(scene)));
  std::vector<FigureOrigin> origins;
  if (!scene.speaker_notes.text.empty())
    text += '\n' + wrap_terminal_text(fill_text(state, scene, scene.speaker_notes.text, origins).text);
  if (std::ranges::any_of(origins, &FigureOrigin::is_replay)) text += "(Figures are from a replay.)\n";
  const size_t next_index = state.scene_index + 1;
  return text + '\n' +
         wrap_terminal_text(next_index < scenes.size() ? "Next: " + format_scene_label(scenes[next_index])
                                                       : "This is the last scene.");
}

}  // namespace gpuworth
