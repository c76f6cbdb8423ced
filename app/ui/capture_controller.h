#pragma once

#include "app/session/state.h"
#include "app/ui/display.h"
#include "app/video/live_recorder.h"

namespace gpuworth {

/// Writes the window's files: screenshots, recordings and scenes into the current directory, and its settings. Each
/// outcome, good or bad, becomes a toast.
class CaptureController {
 public:
  using MessagePrinter = void (*)(std::string_view message);

  /// Reads the settings into the state, and applies `overrides`. `print_message` gets what no toast can show.
  CaptureController(State& state, const SettingsOverrides& overrides, MessagePrinter print_message);

  /// Once a frame, while the display still has what was drawn.
  void update(State& state, Display& display);
  /// Waits for a recording to be saved. Throws if it cannot be.
  void finish();

 private:
  void start_capture(Capture capture, State& state, Display& display);
  void continue_recording(State& state, Display& display);

  MessagePrinter print_message_;
  std::filesystem::path settings_path_ = settings_path();
  Settings saved_settings_;
  std::unique_ptr<LiveRecorder> recorder_;
};

}  // namespace gpuworth
