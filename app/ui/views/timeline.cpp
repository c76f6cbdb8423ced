#include <algorithm>
#include <cmath>

#include "app/ui/views/views.h"

namespace gpuworth {
namespace {

void draw_stretch(const Canvas& canvas, Box plot, const std::vector<ImVec2>& points, const std::string& method,
                  Colour colour) {
  canvas.line(points, colour, 2.4F);
  if (points.size() < 4) {
    for (const ImVec2 point : points) canvas.disc(point, 2.6F, colour);
  }
  const TextStyle style{Face::small, colour, Align::centre, 0.8F};
  const float width = canvas.width_of(method, style) + 8;
  if (points.back().x - points.front().x < width) return;

  // The name goes clear of every spike beside it, on the side with more room.
  const float middle = (points.front().x + points.back().x) / 2;
  float top = plot.bottom;
  float bottom = plot.top;
  for (const ImVec2 point : points) {
    if (std::abs(point.x - middle) > width / 2) continue;
    top = std::min(top, point.y);
    bottom = std::max(bottom, point.y);
  }
  const float y = top - plot.top > plot.bottom - bottom ? top - 15 : bottom + 15;
  if (y < plot.top - 8 || y > plot.bottom + 8) return;
  canvas.text({points.front().x, y - 10, points.back().x, y + 10}, method, style);
}

}  // namespace

void draw_timeline(const View& view, Box box, SteadySpan& axis) {
  const Canvas& canvas = view.canvas;
  const auto& timeline = view.state.snapshot->timeline;
  canvas.fill(box, theme::panel, panel_radius);
  Box plot = box.inset(24, 20);
  Box caption = plot.cut_left(170).inset(0, -4);
  canvas.text(caption.cut_top(32), "Round trips", {Face::small, theme::muted});
  const double pace = view.state.frames_per_second;
  canvas.text(caption.cut_top(30),
              view.state.recording || view.state.is_measuring_presentation() ? "as recorded"
              : pace > 0                                                     ? fmt::format("live, at {:.0f} fps", pace)
                                                                             : "live",
              {Face::small, theme::faint, Align::left, 0.88F});
  Span needed;
  for (const TimelinePoint& point : timeline) needed.cover(point.round_trip.count());
  if (needed.is_empty() || view.state.hides_times) return;

  const Span span = axis.hold_decades(needed);
  const auto y_of = [&](double time) { return plot.bottom - plot.height() * span.share_of(time); };
  const Box labels = plot.cut_right(80);
  for (const double end : {span.low, span.high}) {
    const float y = y_of(end);
    canvas.fill({plot.left, y, plot.right, y + 1 / canvas.scale()}, theme::highlight);
    canvas.text({labels.left, y - 10, labels.right, y + 10}, decade_label(end),
                {Face::small, theme::faint, Align::right, 0.8F});
  }

  // A recording can have few samples, and a still shows no more of them.
  const size_t point_count = view.state.recording ? std::max<size_t>(timeline.size(), 2) : max_timeline_length;
  const float step = plot.width() / static_cast<float>(point_count - 1);
  std::vector<ImVec2> stretch;
  for (size_t i = 0; i < timeline.size(); ++i) {
    stretch.emplace_back(plot.left + step * static_cast<float>(i), y_of(timeline[i].round_trip.count()));
    if (i + 1 < timeline.size() && timeline[i + 1].method == timeline[i].method) continue;
    draw_stretch(canvas, plot, stretch, timeline[i].method, view.get_method_colour(timeline[i].method));
    stretch.clear();
  }
}

}  // namespace gpuworth
