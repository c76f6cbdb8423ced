#include <algorithm>
#include <cmath>

#include "app/ui/views/views.h"

namespace gpuworth {

void draw_spinner(const View& view, ImVec2 centre, float radius, Colour colour) {
  std::array<ImVec2, 16> arc;
  for (size_t i = 0; i < arc.size(); ++i) {
    const auto angle =
        static_cast<float>(std::fmod(view.state.now.count() * 6, 2 * M_PI)) + 0.3F * static_cast<float>(i);
    arc[i] = {centre.x + radius * std::cos(angle), centre.y + radius * std::sin(angle)};
  }
  view.canvas.line(arc, colour, radius / 4);
}

std::string describe(const Activity& activity) {
  if (activity.stage == Stage::probing) return "looking for devices";
  return fmt::format("{}, {:.0f} s so far", name_of(activity.stage),
                     Seconds(Clock::now() - activity.start_time).count());
}

float revealed_share(const State& state) {
  const double share = state.reveal_time ? std::clamp((state.now - *state.reveal_time) / Seconds(0.6), 0.0, 1.0) : 1;
  return static_cast<float>(1 - std::pow(1 - share, 3));
}

std::string tag_of(const Result& result) {
  if (result.transfer == Transfer::none || result.transfer == Transfer::automatic) return {};
  return fmt::format("{}{}", !result.device.id.empty() && result.device.kind == DeviceKind::cpu ? "CPU, " : "",
                     name_of(result.transfer));
}

size_t marker_of(const State& state, const Result& result) {
  const auto backends = state.registry->get_backends();
  return std::ranges::find(backends, get_backend_name(result.method), &BackendDescriptor::name) - backends.begin();
}

void draw_progress(const Canvas& canvas, Box track, double done) {
  canvas.fill(track, theme::control, track.height() / 2);
  canvas.fill(track.cut_left(track.width() * static_cast<float>(done)), theme::muted, track.height() / 2);
}

std::optional<float> draw_slider(Canvas& canvas, Box box, float share) {
  const Box track = box.centred(box.width() - 28, 8);
  draw_progress(canvas, track, share);
  canvas.disc({track.left + track.width() * share, track.centre().y}, 12, theme::text);
  const Pointer pointer = canvas.sense(box.centred(box.width(), 44));
  if (!pointer.drags) return std::nullopt;
  return std::clamp((pointer.at.x - track.left) / track.width(), 0.0F, 1.0F);
}

void draw_metric_tabs(const View& view, Box& line) {
  for (const auto& [metric, label] :
       {std::pair{Metric::first_call, "First call"}, {Metric::kernel, "Kernel"}, {Metric::round_trip, "Round trip"}}) {
    if (!view.state.shows_controls && view.state.metric != metric) continue;
    if (view.canvas.tab_at_right(line, label, view.state.metric == metric, Face::small))
      view.send(action::SetMetric{metric});
  }
}

void draw_notice(const View& view, Box box, std::string_view words) {
  view.canvas.fill(box, theme::panel, panel_radius);
  view.canvas.text(box, words, {Face::title, theme::muted, Align::centre});
}

}  // namespace gpuworth
