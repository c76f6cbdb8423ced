#include <algorithm>

#include "app/ui/views/pages.h"

namespace gpuworth {

/// The more rows there are, the more gives way to them: the timeline, then the pictures, and then they
/// take two columns, and last they scroll.
void RacePage::draw(const View& view, Box box) {
  const Canvas& canvas = view.canvas;
  const size_t rows = view.state.snapshot->rows.size();
  const float headline_height = is_cramped(canvas) ? 142 : 176;
  const float headline_gap = is_cramped(canvas) ? 0 : 10;
  constexpr float legend_height = 44;
  constexpr float padding = 14;
  constexpr float timeline_height = 112;
  const float bars_height =
      box.height() - headline_height - headline_gap - bars_header_height - legend_height - 2 * padding;
  const auto rows_that_fit = static_cast<size_t>(bars_height / lowest_row);

  // In a scene, a replayed timeline only loops, and round trips would give away the answer to a later scene.
  const bool has_timeline =
      view.state.find_current_scene() == nullptr || (!view.state.recording && view.state.metric == Metric::round_trip);
  if (has_timeline && bars_height - timeline_height - panel_gap > 38 * static_cast<float>(rows)) {
    draw_timeline(view, box.cut_bottom(timeline_height), timeline_);
    box.cut_bottom(panel_gap);
  }
  const size_t columns = rows > rows_that_fit && box.width() > 1500 ? 2 : 1;
  if (columns == 1 && box.width() > 1400) {
    draw_operands(view, box.cut_left(box.width() * (box.width() > 1700 ? 0.25F : 0.21F)), textures_);
    box.cut_left(panel_gap);
  }
  canvas.fill(box, theme::panel, panel_radius);
  box = box.inset(32, padding);
  draw_headline(view, box.cut_top(headline_height));
  box.cut_top(headline_gap);

  const size_t shown = std::min(rows, columns * rows_that_fit);
  const size_t first =
      std::min(rows - shown, view.state.find_selected_row().value_or(0) / std::max<size_t>(shown, 1) * shown);
  bars_.follow(view.state);
  draw_legend(view, box.cut_bottom(legend_height),
              shown < rows ? fmt::format("{} to {} of {}: ↑ ↓", first + 1, first + shown, rows) : "");
  if (columns == 1) return draw_bars(view, box, bars_, first, shown);
  const size_t half = divide_up(shown, 2);
  const float width = box.width() / 2 - 24;
  draw_bars(view, box.cut_left(width), bars_, first, half);
  if (shown % 2 == 1) box.cut_bottom((box.height() - bars_header_height) / static_cast<float>(half));
  draw_bars(view, box.cut_right(width), bars_, first + half, shown - half);
}

}  // namespace gpuworth
