#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "app/ui/canvas.h"
#include "app/ui/keyboard_layout.h"
#include "app/video/frame_sink.h"

struct SDL_Window;
union SDL_Event;

namespace gpuworth {

/// What happened since the last frame, other than the mouse's actions, which views return.
struct Input {
  std::vector<std::string> keys;
  std::vector<std::string> dropped_files;
  bool has_mouse_activity = false;
  bool wants_to_quit = false;
};

/// SDL, GL and ImGui, set up for a real window or for frames that only `frame` sees.
class Display {
 public:
  enum class Kind { window, offscreen };

  /// Whether a window would be seen.
  static bool is_possible();

  /// With no size, a window takes most of the screen.
  Display(Kind kind, std::optional<FrameSize> size);
  Display(const Display&) = delete;
  Display& operator=(const Display&) = delete;
  ~Display();

  Input take_input();
  /// Notes what to draw. It becomes pixels in `show` or `frame`.
  void draw(const Settings& settings, const std::function<void(Canvas&)>& paint);
  void show();
  /// Leaves GL idle if the window already shows this. It does not notice a texture that is overwritten in place.
  void show_if_changed();
  static void wait_until_drawn();
  /// For drivers whose swap does not wait for the display.
  void wait_for_next_frame();
  /// What was last drawn. In a window, ask before `show`.
  SharedFrame frame();
  [[nodiscard]] FrameSize size() const { return size_; }

  void set_title(const std::string& title);
  void set_full_screen(bool full_screen);
  [[nodiscard]] std::string renderer() const { return renderer_; }

 private:
  /// Returns the GLSL version directive for the context.
  const char* create_window_and_context();
  void scale_mouse_motion(SDL_Event& event);
  void lay_out(const Settings& settings, const std::function<void(Canvas&)>& paint);
  void paint_pixels();

  Kind kind_;
  FrameSize size_;  ///< In pixels, which on a scaled Wayland output are smaller than window coordinates.
  std::unique_ptr<SDL_Window, void (*)(SDL_Window*)> window_;
  std::unique_ptr<void, void (*)(void*)> context_;
  std::string renderer_;
  Fonts fonts_;
  ImU32 background_ = 0;
  bool is_painted_ = false;
  SharedFrame frame_;
  size_t frame_digest_ = 0;
  std::optional<size_t> shown_digest_;  ///< Of what `show_if_changed` last showed, while the window still has that.
  bool full_screen_ = false;
  /// Input waits meanwhile, or what is meant for a new text box would be taken for shortcuts.
  int frames_to_focus_ = 0;
  Clock::time_point next_frame_;
  KeyPress last_key_press_;
  std::vector<std::string> dropping_;
  std::optional<ImVec2> mouse_;
};

}  // namespace gpuworth
