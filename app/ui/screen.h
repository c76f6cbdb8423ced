#pragma once

#include "app/ui/views/dialogs.h"
#include "app/ui/views/live_page.h"
#include "app/ui/views/pages.h"
#include "app/ui/views/slide_page.h"
#include "app/video/frame.h"

namespace gpuworth {

inline ImageSize get_image_size(FrameSize size) {
  return {static_cast<size_t>(size.width), static_cast<size_t>(size.height)};
}

/// Draws a state, for the window and for `render` alike. Needs a `Display` for as long as it lives.
class Screen {
 public:
  /// Returns what the mouse asked for.
  std::vector<Action> draw(Canvas& canvas, const State& state);

 private:
  void draw_page(const View& view, Box box);
  void draw_live_screen(const View& view);

  SlidePage slide_;
  LivePage live_;
  RacePage race_;
  SweepPage sweep_;
  SourcePage source_;
  LimitsPage limits_;
  Dialogs dialogs_;
};

}  // namespace gpuworth
