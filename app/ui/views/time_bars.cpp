#include "app/ui/views/time_bars.h"

#include <algorithm>
#include <cmath>

namespace gpuworth {
namespace {

/// Past this ratio of longest to shortest, a linear scale would hide the short bars.
constexpr double max_linear_range = 60;
constexpr size_t min_quartile_sample_count = 4;
constexpr TextStyle tick_style{Face::small, theme::muted, Align::centre, 0.8F};
constexpr float tick_label_width = 80;

void draw_sequential_phases(const Canvas& canvas, Box bar, const PhaseTimes& phases) {
  const Milliseconds total = phases.upload + phases.kernel + phases.download;
  if (total <= Milliseconds::zero()) return;
  const float kernel_width = std::max(3.0F, bar.width() * static_cast<float>(phases.kernel / total));
  const float upload_width =
      std::min(bar.width() - kernel_width, bar.width() * static_cast<float>(phases.upload / total));
  canvas.fill(bar.cut_left(upload_width), theme::upload);
  canvas.fill(bar.cut_left(kernel_width), theme::kernel);
  canvas.fill(bar, theme::download);
}

/// Each phase gets a line of its own, as long as the phase takes alone.
void draw_overlapped_phases(const Canvas& canvas, Box bar, const Result& result) {
  const auto get_width = [width = bar.width(), &result](Milliseconds time) {
    return std::clamp(width * static_cast<float>(time / result.round_trip), 3.0F, width);
  };
  const float phase_height = bar.height() / 3;
  canvas.fill(bar, theme::control);
  canvas.fill(bar.cut_top(phase_height).cut_left(get_width(result.phases.upload)), theme::upload);
  canvas.fill(bar.cut_top(phase_height).centred(get_width(result.phases.kernel), phase_height), theme::kernel);
  canvas.fill(bar.cut_right(get_width(result.phases.download)), theme::download);
}

}  // namespace

void BarAxis::follow(const State& state) {
  Span needed;
  for (const Result& result : state.snapshot->displayed.results) {
    if (result.is_ranked()) needed.cover(get_time(result, state.metric).count());
  }
  span = {};
  is_logarithmic = false;
  if (needed.is_empty()) return;
  if (std::exchange(metric, state.metric) != state.metric || state.recording) steady = {};
  const double margin = state.recording ? 1.04 : 1.2;
  span = steady.hold(needed, {needed.low / margin, needed.high * margin}, 2);
  is_logarithmic = span.high / span.low > max_linear_range;
  // The shortest bar must still have a length.
  if (is_logarithmic) span.low = std::pow(10, std::floor(std::log10(span.low / 1.3)));
}

float BarAxis::get_position(Milliseconds time) const {
  if (span.is_empty()) return 0;
  return is_logarithmic ? span.share_of(time.count())
                        : static_cast<float>(std::clamp(time.count() / span.high, 0.0, 1.0));
}

std::vector<Milliseconds> BarAxis::get_ticks(float min_gap) const {
  std::vector<Milliseconds> ticks;
  if (span.is_empty() || !(min_gap > 0)) return ticks;
  if (is_logarithmic) {
    const double decade_count = std::log10(span.high) - std::log10(span.low);
    const double step = std::ceil(min_gap * decade_count);
    for (int index = 0; index * step <= decade_count; ++index)
      ticks.emplace_back(span.low * std::pow(10, index * step));
    return ticks;
  }
  const double min_step = min_gap * span.high;
  const double power = std::pow(10, std::floor(std::log10(min_step)));
  const double step = power * (min_step <= 2 * power ? 2 : min_step <= 5 * power ? 5 : 10);
  for (int index = 0; step > 0 && index * step <= span.high; ++index) ticks.emplace_back(index * step);
  return ticks;
}

void draw_time_axis(const View& view, Box title, Box labels, float grid_bottom, const BarAxis& axis) {
  const Canvas& canvas = view.canvas;
  const bool shows_scale = !view.state.hides_times;
  const char* name = std::array{"Round trip", "Kernel time", "First call"}.at(static_cast<size_t>(view.state.metric));
  canvas.text(title, fmt::format("{}{}", name, shows_scale && axis.is_logarithmic ? ", log scale" : ""),
              {Face::small, theme::text, Align::left, 0.84F});
  if (!shows_scale) return;
  const float line_width = std::max(1.5F, 1 / canvas.scale());
  for (const Milliseconds tick : axis.get_ticks(tick_label_width / labels.width())) {
    const float x = labels.left + labels.width() * axis.get_position(tick);
    canvas.fill({x - line_width / 2, labels.bottom - 3, x + line_width / 2, grid_bottom}, theme::control);
    canvas.text({x - tick_label_width / 2, labels.top, x + tick_label_width / 2, labels.bottom - 4},
                tick.count() == 0 ? "0" : decade_label(tick.count()), tick_style);
  }
}

bool has_quartiles(const Result& result, Metric metric) {
  const bool shows_samples =
      metric == Metric::round_trip || (metric == Metric::kernel && result.transfer == Transfer::none);
  return shows_samples && result.timeline.size() >= min_quartile_sample_count;
}

void draw_whisker(const Canvas& canvas, Box box) {
  const float line_width = std::max(2.0F, 1 / canvas.scale());
  canvas.fill(box.centred(box.width(), line_width), theme::text);
  for (const float x : {box.left, box.right})
    canvas.fill({x - line_width / 2, box.top, x + line_width / 2, box.bottom}, theme::text);
}

void draw_time_bar(const View& view, Box track, const Result& result, const BarAxis& axis) {
  const auto get_x = [&](Milliseconds time) {
    return track.left + track.width() * revealed_share(view.state) * axis.get_position(time);
  };
  const float right = std::max(track.left + 3, get_x(get_time(result, view.state.metric)));
  view.canvas.fill({track.left, track.top, right, track.bottom}, view.get_method_colour(result.method));
  if (!has_quartiles(result, view.state.metric)) return;
  const Box whisker{get_x(compute_quantile(result.timeline, 0.25)), track.top,
                    get_x(compute_quantile(result.timeline, 0.75)), track.bottom};
  draw_whisker(view.canvas, whisker.inset(0, track.height() / 4));
}

void draw_phase_bar(const Canvas& canvas, Box box, const Result& result) {
  const bool overlaps = result.transfer == Transfer::pipelined || result.transfer == Transfer::staged ||
                        (result.transfer == Transfer::mapped && result.device.kind == DeviceKind::gpu);
  overlaps ? draw_overlapped_phases(canvas, box, result) : draw_sequential_phases(canvas, box, result.phases);
}

void draw_phase_legend(const Canvas& canvas, Box& line) {
  for (const auto& [label, colour] :
       {std::pair{"upload", theme::upload}, {"kernel", theme::kernel}, {"download", theme::download}}) {
    canvas.fill(line.cut_left(22).centred(22, 22), colour, 3);
    line.cut_left(8);
    line.cut_left(canvas.text(line, label, {Face::small, theme::muted}) + 22);
  }
}

bool is_highlighted_row(const State& state, size_t row) {
  // In a replay `auto` is the fastest.
  return state.find_selected_row() == row && !(state.hides_times && state.request.selected.method == auto_method);
}

}  // namespace gpuworth
