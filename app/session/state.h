#pragma once

#include "app/session/explain_state.h"
#include "app/session/settings.h"
#include "app/session/snapshot.h"

/// All that the screen shows, as plain data. Actions change it, and a session gives it a new snapshot for each frame.
namespace gpuworth {

enum class Overlay { none, help, open, size, devices, presets, scenes };
/// A file that the user has asked the window to write.
enum class Capture { screenshot, recording, scene };

struct Toast {
  std::string text;
  bool is_error = false;
  Seconds end_time{};
};

struct State {
  const BackendRegistry* registry = nullptr;
  MeasurementRequest request{};
  std::shared_ptr<const Snapshot> snapshot = std::make_shared<const Snapshot>();

  Metric metric = Metric::round_trip;
  size_t operations_per_upload = 1;      ///< In the Sweep view.
  std::optional<MethodConfig> beside{};  ///< In the Source view, on the left.
  int scroll = 0;                        ///< Rows of source, from where the kernel starts.
  ExplainState explain{};

  Settings settings{};
  Overlay overlay = Overlay::none;
  Toast toast{};
  bool hides_times = false;  ///< For the audience to guess.
  bool is_frozen = false;
  bool is_full_screen = false;
  bool is_recording_video = false;
  bool should_quit = false;
  std::vector<Capture> pending_captures{};
  Seconds now{};
  std::optional<Seconds> reveal_time{};
  double frames_per_second = 0;
  std::optional<double> displayed_results_per_second{};  ///< In the Live view, unless it is replayed.
  ImageSize display_size{1920, 1080};

  std::shared_ptr<const Presentation> presentation{};
  size_t scene_index = 0;
  size_t visible_bullet_count = 0;
  bool is_blank = false;
  bool shows_controls = true;
  size_t scene_list_index = 0;    ///< The scene that the list of scenes has selected.
  size_t typed_scene_number = 0;  ///< In that list; 0 before the first digit.
  /// What the live window has measured for the presentation.
  std::shared_ptr<const PresentationResults> presentation_results = std::make_shared<const PresentationResults>();

  /// Set when nothing is measured live: the --replay file, or what `render` has measured.
  std::shared_ptr<const Report> main_recording{};
  bool is_main_recording_from_file = false;
  /// Set when the screen shows recorded results: `main_recording`, or the scene's own replay file.
  std::shared_ptr<const Report> recording{};
  size_t recorded_set_index = 0;
  bool is_replay = false;  ///< Whether `recording` came from a file, rather than from this `render`.

  /// An index into the snapshot's rows; nothing until `auto` is resolved.
  [[nodiscard]] std::optional<size_t> find_selected_row() const { return snapshot->find_row(request.selected); }
  [[nodiscard]] const Result* find_selected_result() const;
  /// Why the method's file, as last saved, does not compile. Empty if it does.
  [[nodiscard]] std::string get_compile_errors(const std::string& method) const;
  /// The frame that the Live view shows as the selected row's. May be null.
  [[nodiscard]] const LiveFrame* find_displayed_frame() const;
  /// The presentation's scene, unless the user has changed its problem, methods or view.
  [[nodiscard]] const Scene* find_current_scene() const;
  [[nodiscard]] bool shows_slide() const { return request.page == Page::slide; }
  /// Whether the live window has scenes left to measure.
  [[nodiscard]] bool is_measuring_presentation() const {
    return presentation && !main_recording && presentation_results->progress < 1;
  }
  /// The time that charts show: the metric, shared among the operations on one upload.
  [[nodiscard]] Milliseconds get_displayed_time(const Result& result) const;
  void show_toast(std::string text, bool is_error);
};

/// What is on the screen, for a scene file.
Scene make_scene(const State& state);
std::string format_window_title(const State& state);

}  // namespace gpuworth
