#pragma once

#include "app/cli/options.h"
#include "app/cli/terminal/speaker_console.h"
#include "app/session/presentation_watcher.h"
#include "app/ui/display.h"

namespace gpuworth {

/// What the window does only in a talk: it reloads the scene file, hides the controls and prints the speaker's notes.
class TalkController {
 public:
  TalkController(const Options& options, const Presentation& presentation);

  /// Once a frame, after the input's actions.
  void update(State& state, const Input& input);
  /// Whether the screen may still be responding to the speaker.
  [[nodiscard]] bool has_recent_input(const State& state) const { return state.now < input_response_end_time_; }

 private:
  void reload_presentation(State& state);

  const Options& options_;
  SpeakerConsole console_;
  std::optional<PresentationWatcher> watcher_;
  Seconds controls_end_time_{};
  Seconds input_response_end_time_{};
};

}  // namespace gpuworth
