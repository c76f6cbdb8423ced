#pragma once

#include "app/presentation/caption.h"
#include "app/session/state.h"

/// The text of slides and speaker notes, whose fields take their figures from any scene.
namespace gpuworth {

/// The machine that some of a slide's figures are from.
struct FigureOrigin {
  const Report* recording = nullptr;  ///< Null for the live window's measurements.
  bool is_replay = false;
  std::vector<DeviceInfo> devices{};
};

struct FilledSlide {
  std::vector<FilledText> texts;      ///< As in `Slide::get_texts`.
  std::vector<FigureOrigin> origins;  ///< If there are several, replayed figures end in `replayed_figure_mark`.
};
constexpr std::string_view replayed_figure_mark = "*";

FilledSlide fill_slide(const State& state, const Scene& scene);
/// With each field replaced by text as wide as its figure is likely to be, to check the layout before measuring.
FilledSlide fill_slide_with_placeholders(const Scene& scene);

/// The scene's title for a list, with no figures in it.
std::string format_scene_label(const Scene& scene);
/// For the speaker's terminal: the current scene, its notes and the next scene. Figures are shown even during a guess.
std::string format_speaker_notes(const State& state);

}  // namespace gpuworth
