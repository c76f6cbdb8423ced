#include <algorithm>
#include <cmath>

#include "app/ui/views/pages.h"
#include "core/results/verdict_text.h"
#include "core/runner/sweep_runner.h"

namespace gpuworth {
namespace {

double bytes_at(const ResultSet& point) { return static_cast<double>(count_total_bytes(point.problem.shape)); }
bool shows_estimates(const State& state) {
  return state.operations_per_upload > 1 && state.metric == Metric::round_trip;
}

std::string bytes_label(double bytes) {
  const int unit = std::clamp(static_cast<int>(std::log10(bytes) / 3 + 1e-6), 0, 4);
  return fmt::format("{:g} {}", bytes / std::pow(1000, unit), std::array{"B", "kB", "MB", "GB", "TB"}.at(unit));
}

void draw_operations_slider(const View& view, Box& line) {
  Canvas& canvas = view.canvas;
  const size_t count = view.state.operations_per_upload;
  const float steps = std::log2(static_cast<float>(max_operations_per_upload));
  const std::string label =
      format_count(count, view.state.snapshot->displayed.problem.shape.operation->result_noun) + " per upload";
  canvas.text(line.cut_left(330), label);
  const float share = std::log2(static_cast<float>(count)) / steps;
  if (const auto dragged = view.state.shows_controls ? draw_slider(canvas, line.cut_left(280), share) : std::nullopt) {
    view.send(action::SetOperations{static_cast<size_t>(std::lround(std::exp2(*dragged * steps)))});
  }
  line.cut_left(20);
  if (shows_estimates(view.state)) line.cut_left(canvas.text(line, "dashed: estimates", {Face::small}) + 20);
}

void draw_sweep_progress(const View& view, Box line, const Sweep& sweep) {
  const State& state = view.state;
  const bool runs = !sweep.is_complete && state.request.is_sweep_running && !state.recording;
  const char* button = runs ? "Stop" : sweep.is_complete ? "Again" : "Go on";
  if (!state.recording && state.shows_controls && view.canvas.tab_at_right(line, button, false, Face::small))
    view.send(action::ToggleRace{});
  if (runs) draw_progress(view.canvas, line.cut_right(200).centred(170, 8), state.snapshot->sweep_progress);
  const char* how = runs ? "" : sweep.is_complete ? ", back to back" : ", stopped";
  view.canvas.text(line.inset(8, 0), format_count(sweep.points.size(), "size") + how,
                   {Face::small, theme::muted, Align::right});
}

/// The bands where the winner changes, and over the plot, who wins on each side of them.
void draw_crossovers(const View& view, Box strip, const Chart& chart, const Sweep& sweep) {
  const Canvas& canvas = view.canvas;
  const TimeSelector timing = [&](const Result& result) { return view.state.get_displayed_time(result); };
  const auto x_of = [&](size_t point) { return chart.at(bytes_at(sweep.points[point]), chart.y.low).x; };
  const auto crossovers = find_crossovers(sweep, timing);
  for (const Crossover& crossover : crossovers) {
    const Box band{x_of(crossover.before), chart.plot.top, std::max(x_of(crossover.after), x_of(crossover.before) + 4),
                   chart.plot.bottom};
    canvas.fill(band, {IM_COL32(255, 255, 255, 34), IM_COL32(20, 30, 50, 30)});
  }
  for (size_t part = 0; part <= crossovers.size(); ++part) {
    std::optional<CpuGpuComparison> comparison;
    Box box{0, strip.top + 4, 0, strip.bottom - 6};
    for (size_t point = part == 0 ? 0 : crossovers[part - 1].after;
         point <= (part < crossovers.size() ? crossovers[part].before : sweep.points.size() - 1); ++point) {
      const auto here = compare_devices(sweep.points[point], timing);
      if (!here || here->winner == Winner::neither) continue;
      if (!std::exchange(comparison, here)) box.left = x_of(point);
      box.right = x_of(point);
    }
    if (!comparison) continue;
    const bool gpu_wins = comparison->winner == Winner::gpu;
    const Colour colour = view.get_method_colour((gpu_wins ? comparison->gpu : comparison->cpu)->method);
    std::string words =
        fmt::format("{} {}", gpu_wins ? "GPU" : "CPU", shows_estimates(view.state) ? "would win" : "wins");
    const std::string longer =
        part == 0 ? words
                  : words + " from " + format_short_size(sweep.points[crossovers[part - 1].after].problem.shape);
    if (canvas.width_of(longer, {Face::small}) < box.width()) words = longer;
    canvas.fill({box.left - 2, box.bottom - 4, box.right + 2, box.bottom}, colour, 2);
    box.cut_bottom(6);
    if (canvas.width_of(words, {Face::small}) < box.width())
      canvas.text(box, words, {Face::small, colour, Align::centre});
  }
}

void draw_asked_size(const Canvas& canvas, const Chart& chart, const Shape& asked) {
  const float x = chart.at(static_cast<double>(count_total_bytes(asked)), chart.y.low).x;
  canvas.dashed_line(std::array{ImVec2(x, chart.plot.top), ImVec2(x, chart.plot.bottom)}, theme::muted, 2);
  const std::string label = format_short_size(asked);
  const float width = canvas.width_of(label, {Face::small}) + 28;
  const float left = std::clamp(x - width / 2, chart.plot.left, chart.plot.right - width);
  const Box tag{left, chart.plot.bottom - 44, left + width, chart.plot.bottom - 8};
  canvas.fill(tag, theme::control, 8);
  canvas.text(tag, label, {Face::small, theme::text, Align::centre});
}

struct Curve {
  const Result* asked;
  size_t marker;
  std::vector<ImVec2> points;
};

/// The curves of one backend share its colour, so each after the first takes another marker.
size_t select_marker(const State& state, const Result& result, const std::vector<Curve>& earlier_curves) {
  const size_t backend_marker = marker_of(state, result);
  const auto repeat_count = static_cast<size_t>(std::ranges::count(
      earlier_curves, backend_marker, [&](const Curve& curve) { return marker_of(state, *curve.asked); }));
  return backend_marker + repeat_count;
}

Curve draw_curve(const View& view, const Chart& chart, const Sweep& sweep, const MethodConfig& config,
                 const std::vector<Curve>& earlier_curves) {
  const Canvas& canvas = view.canvas;
  const Colour colour = view.get_method_colour(config.method);
  const Result* requested = find_result(*sweep.find_requested_point(), config);
  Curve curve{requested, select_marker(view.state, *requested, earlier_curves), {}};
  std::vector<ImVec2> measured;
  bool is_estimate = false;
  const float right = chart.plot.left + (chart.plot.width() + 1) * revealed_share(view.state);
  for (const ResultSet& point : sweep.points) {
    const Result* result = find_result(point, config);
    if (result == nullptr || !result->is_ranked() || chart.at(bytes_at(point), 1).x > right) continue;
    curve.points.push_back(chart.at(bytes_at(point), view.state.get_displayed_time(*result).count()));
    measured.push_back(chart.at(bytes_at(point), result->round_trip.count()));
    is_estimate = shows_estimates(view.state) && result->transfer != Transfer::none;
  }
  if (is_estimate) canvas.line(measured, theme::blend(theme::panel, colour, 0.3F), 2.5F);
  is_estimate ? canvas.dashed_line(curve.points, colour, 4) : canvas.line(curve.points, colour, 4);
  for (const ImVec2 point : curve.points) {
    draw_marker(canvas, point, curve.marker, 6.5F, colour);
    if (is_estimate) draw_marker(canvas, point, curve.marker, 3.5F, theme::panel);
  }
  return curve;
}

/// The methods with their times at the size asked for, in the order of their curves there.
void draw_key(const View& view, Box box, const Sweep& sweep, std::vector<Curve> curves) {
  const Canvas& canvas = view.canvas;
  std::ranges::stable_sort(curves, std::greater(), [&](const Curve& curve) {
    return curve.asked->is_ranked() ? view.state.get_displayed_time(*curve.asked).count() : -1;
  });
  canvas.text(box.cut_top(46), "At " + format_short_size(sweep.requested_shape), {Face::small, theme::muted});
  const float height = std::min(76.0F, box.height() / static_cast<float>(curves.size()));
  for (const Curve& curve : curves) {
    const Result& result = *curve.asked;
    const Colour colour = curve.points.empty() ? theme::faint : view.get_method_colour(result.method);
    Box row = box.cut_top(height);
    const float size = std::min(1.0F, height / 36);
    Box line = row.cut_top(std::min(height, 38.0F));
    draw_marker(canvas, line.cut_left(24).centre(), curve.marker, 8 * size, colour);
    line.cut_left(10);
    const bool is_estimate = shows_estimates(view.state) && result.transfer != Transfer::none;
    if (result.is_ranked())
      canvas.text(line.cut_right(140 * size),
                  (is_estimate ? "~" : "") + format_time(view.state.get_displayed_time(result)),
                  {Face::mono, theme::text, Align::right, 0.9F * size});
    canvas.text(line, result.method, {Face::strong, colour, Align::left, size});
    row.cut_left(34);
    if (row.height() > 24)
      canvas.text(row.cut_top(26), result.is_ranked() ? tag_of(result) : std::string(name_of(result.status)),
                  {Face::small, theme::faint, Align::left, 0.88F});
  }
}

}  // namespace

void SweepPage::draw(const View& view, Box box) {
  const Canvas& canvas = view.canvas;
  const State& state = view.state;
  if (state.recording && !state.snapshot->sweep)
    return draw_notice(view, box, "This recording has no sweep of this problem.");
  const Sweep nothing_yet{state.snapshot->displayed.problem.shape, {}};
  const Sweep& sweep =
      state.snapshot->sweep && !state.snapshot->sweep->points.empty() ? *state.snapshot->sweep : nothing_yet;

  canvas.fill(box, theme::panel, panel_radius);
  box = box.inset(32, 14);
  Box heading = box.cut_top(50);
  draw_metric_tabs(view, heading);
  canvas.text(heading,
              fmt::format("Time for one {}, by the size of its data", sweep.requested_shape.operation->result_noun),
              {Face::strong});
  Box controls = box.cut_bottom(50);
  draw_operations_slider(view, controls);
  draw_sweep_progress(view, controls, sweep);

  Span sizes{SweepRunner::min_bytes / 2.0, SweepRunner::max_bytes * 1.5};
  Span times = state.metric == Metric::first_call ? Span{1, 100} : Span{0.001, 10};
  sizes.cover(static_cast<double>(count_total_bytes(sweep.requested_shape)) * 1.3);
  for (const ResultSet& point : sweep.points) {
    sizes.cover(bytes_at(point) / 1.3);
    sizes.cover(bytes_at(point) * 1.3);
    for (const Result& result : point.results) {
      if (!result.is_ranked()) continue;
      // All that the slider can reach, so that it moves the curves and not the axis.
      times.cover(get_time(result, state.metric).count());
      if (state.metric == Metric::round_trip) times.cover(result.phases.kernel.count());
    }
  }
  const Box key = box.cut_right(std::min(380.0F, box.width() / 4));
  box.cut_right(40);
  const Box strip = box.cut_top(48);
  const Chart chart = Chart::draw(canvas, box, sizes, times_.hold_decades(times), bytes_label, decade_label);
  if (state.hides_times) canvas.text(chart.plot, "?", {Face::headline, theme::muted, Align::centre});
  if (sweep.points.empty() || state.hides_times) return draw_asked_size(canvas, chart, sweep.requested_shape);
  draw_crossovers(view, strip, chart, sweep);
  draw_asked_size(canvas, chart, sweep.requested_shape);
  std::vector<Curve> curves;
  for (const MethodConfig& config : get_method_configs(*sweep.find_requested_point()))
    curves.push_back(draw_curve(view, chart, sweep, config, curves));
  draw_key(view, key, sweep, curves);
}

}  // namespace gpuworth
