#include "app/ui/chart.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace gpuworth {
namespace {

/// Calls `draw(value, is_labelled)` for each power of ten. Labels skip some if they would be under `gap` apart.
template <class Draw>
void for_decades(Span span, float length, float gap, Draw draw) {
  const int every = static_cast<int>(std::ceil(gap * std::log10(span.high / span.low) / length));
  for (int decade = static_cast<int>(std::ceil(std::log10(span.low) - 1e-6)); decade < std::log10(span.high) + 1e-6;
       ++decade) {
    draw(std::pow(10, decade), decade % std::max(every, 1) == 0);
  }
}

}  // namespace

void Span::cover(double value) {
  if (!(value > 0 && std::isfinite(value))) return;
  low = is_empty() ? value : std::min(low, value);
  high = std::max(high, value);
}

Span Span::in_decades() const {
  const double bottom = std::pow(10, std::floor(std::log10(low)));
  return {bottom, std::max(10 * bottom, std::pow(10, std::ceil(std::log10(high))))};
}

float Span::share_of(double value) const {
  return static_cast<float>(std::log(std::clamp(value, low, high) / low) / std::log(high / low));
}

Span SteadySpan::hold(Span needed, Span roomy, double most_slack) {
  const bool covers = held_.low <= needed.low && needed.high <= held_.high;
  if (!covers || needed.low > held_.low * most_slack || held_.high > needed.high * most_slack) held_ = roomy;
  return held_;
}

Chart Chart::draw(const Canvas& canvas, Box box, Span x, Span y, const AxisLabel& x_label, const AxisLabel& y_label) {
  constexpr TextStyle style{Face::small, theme::muted, Align::centre, 0.92F};
  float widest = 0;
  for_decades(y, 1, 0, [&](double value, bool) { widest = std::max(widest, canvas.width_of(y_label(value), style)); });
  const Box left = box.cut_left(widest + 16);
  const Box bottom = box.cut_bottom(46);
  const Chart chart{box, x, y};
  const float hair = std::max(1.5F, 1 / canvas.scale());
  for_decades(y, box.height(), 36, [&](double value, bool is_labelled) {
    const float at = chart.at(x.low, value).y;
    canvas.fill({box.left, at - hair / 2, box.right, at + hair / 2}, theme::blend(theme::panel, theme::control, 0.7F));
    if (is_labelled)
      canvas.text({left.left, at - 12, left.right - 14, at + 12}, y_label(value),
                  {style.face, style.colour, Align::right, style.size});
  });
  for_decades(x, box.width(), 110, [&](double value, bool is_labelled) {
    const float at = chart.at(value, y.low).x;
    canvas.fill({at - hair / 2, box.top, at + hair / 2, box.bottom}, theme::blend(theme::panel, theme::control, 0.7F));
    if (is_labelled) canvas.text({at - 55, bottom.top + 10, at + 55, bottom.bottom}, x_label(value), style);
  });
  return chart;
}

ImVec2 Chart::at(double x_value, double y_value) const {
  return {plot.left + plot.width() * x.share_of(x_value), plot.bottom - plot.height() * y.share_of(y_value)};
}

void draw_marker(const Canvas& canvas, ImVec2 at, size_t kind, float radius, Colour colour) {
  struct Outline {
    int corners;
    float turn;
    float reach;
  };
  constexpr std::array<Outline, 5> outlines{
      {{20, 0, 1}, {4, 0.5F, 1.25F}, {3, -0.75F, 1.4F}, {4, 0, 1.3F}, {3, 0.75F, 1.4F}}};
  const auto [count, turn, reach] = outlines.at(kind % outlines.size());
  std::vector<ImVec2> corners;
  for (int corner = 0; corner < count; ++corner) {
    const float angle = 2 * static_cast<float>(M_PI) * (static_cast<float>(corner) + turn) / static_cast<float>(count);
    corners.emplace_back(at.x + radius * reach * std::cos(angle), at.y + radius * reach * std::sin(angle));
  }
  canvas.polygon(corners, colour);
}

std::vector<float> spread_out(std::vector<float> wanted, float gap, Box box) {
  float limit = box.top + gap / 2;
  for (float& place : wanted) limit = (place = std::max(place, limit)) + gap;
  limit = box.bottom - gap / 2;
  std::for_each(wanted.rbegin(), wanted.rend(), [&](float& place) { limit = (place = std::min(place, limit)) - gap; });
  return wanted;
}

std::string decade_label(double milliseconds) {
  const int unit = std::clamp(static_cast<int>(std::floor(std::log10(milliseconds) / 3 + 1e-6)), -2, 1);
  return fmt::format("{:g} {}", milliseconds / std::pow(1000, unit), std::array{"ns", "µs", "ms", "s"}.at(unit + 2));
}

}  // namespace gpuworth
