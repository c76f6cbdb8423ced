#include "app/ui/capture_controller.h"

#include <fmt/chrono.h>

#include <thread>

#include "core/base/output_path.h"

namespace gpuworth {
namespace fs = std::filesystem;
namespace {

constexpr const char* scenes_file_name = "gpuworth-scenes.toml";

/// "gpuworth-20301231-235959.png", and never a path that exists.
fs::path make_capture_path(std::string_view extension) {
  return find_unused_path(
      fs::absolute(fmt::format("gpuworth-{:%Y%m%d-%H%M%S}{}", fmt::localtime(std::time(nullptr)), extension)));
}

template <class Work>
void show_errors_as_toast(State& state, Work work) {
  try {
    work();
  } catch (const std::exception& error) {
    state.show_toast(error.what(), true);
  }
}

}  // namespace

CaptureController::CaptureController(State& state, const SettingsOverrides& overrides, MessagePrinter print_message)
    : print_message_(print_message) {
  try {
    state.settings = read_settings(settings_path_);
  } catch (const InputError& error) {
    print_message_(fmt::format("{}; it is left as it is, and settings are not kept until it is removed", error.what()));
    settings_path_.clear();
  }
  saved_settings_ = state.settings = overrides.apply_to(state.settings);
}

void CaptureController::update(State& state, Display& display) {
  for (const Capture capture : std::exchange(state.pending_captures, {}))
    show_errors_as_toast(state, [&] { start_capture(capture, state, display); });
  if (recorder_) show_errors_as_toast(state, [&] { continue_recording(state, display); });
  if (std::exchange(saved_settings_, state.settings) != state.settings && !settings_path_.empty())
    show_errors_as_toast(state, [&] { write_settings(settings_path_, saved_settings_); });
}

void CaptureController::start_capture(Capture capture, State& state, Display& display) {
  if (capture == Capture::screenshot) {
    const std::string png = encode_png(*display.frame());
    const fs::path path = make_capture_path(".png");
    write_file(path, png);
    state.show_toast("Saved " + path.string(), false);
  } else if (capture == Capture::scene) {
    if (state.shows_slide() || !state.snapshot->shows_problem(state.request.problem)) return;
    append_scene(scenes_file_name, make_scene(state));
    state.show_toast("Added this scene to " + fs::absolute(scenes_file_name).string(), false);
  } else if (recorder_) {
    state.is_recording_video = false;
  } else {
    recorder_ = std::make_unique<LiveRecorder>(make_capture_path(".mp4"), display.size());
    state.is_recording_video = true;
  }
}

void CaptureController::continue_recording(State& state, Display& display) {
  // Out of the member first, so that a failure ends the recording.
  auto recorder = std::move(recorder_);
  const bool continues = std::exchange(state.is_recording_video, false) && display.size() == recorder->size();
  if (recorder->is_saved()) return state.show_toast("Saved " + recorder->path().string(), false);
  continues ? recorder->keep_up([&] { return display.frame(); }) : recorder->stop();
  state.is_recording_video = continues;
  recorder_ = std::move(recorder);
}

void CaptureController::finish() {
  if (!recorder_) return;
  recorder_->stop();
  while (!recorder_->is_saved()) std::this_thread::sleep_for(Milliseconds(10));
  print_message_("saved " + recorder_->path().string());
}

}  // namespace gpuworth
