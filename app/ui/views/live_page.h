#pragma once

#include <deque>

#include "app/ui/live_textures.h"
#include "app/ui/textures.h"
#include "app/ui/views/time_bars.h"

namespace gpuworth {

/// How far back the panel marks the arrival of each result.
constexpr Seconds live_history_duration{3};

/// The selected method's output over the whole window, and its times in a panel above that.
class LivePage {
 public:
  /// Fills the window, so it comes before all else.
  void draw_output(const View& view);
  void draw_panels(const View& view, Box box);

 private:
  void draw_array_card(const View& view, Box box, const LiveFrame& frame) const;

  LiveTextures live_textures_;
  Textures preview_textures_;
  BarAxis axis_;
  MethodConfig arriving_row_;
  std::deque<Seconds> arrival_times_;
};

/// Draws at the top of `box`, and takes only the height that it needs.
void draw_live_panel(const View& view, Box box, const BarAxis& axis, const std::deque<Seconds>& arrival_times);

}  // namespace gpuworth
