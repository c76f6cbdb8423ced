#include <algorithm>
#include <cmath>

#include "app/ui/views/live_page.h"

namespace gpuworth {
namespace {

constexpr float live_row_height = 36;
constexpr float live_heading_height = 46;
constexpr float live_figures_height = 96;
constexpr float live_line_height = 30;
constexpr float live_history_height = 34;
constexpr float live_axis_height = 34;
constexpr float live_note_height = 58;
constexpr float live_panel_padding = 12;
constexpr TextStyle live_note_style{Face::small, theme::muted, Align::left, 0.9F};

std::string format_result_rate(double rate) {
  return (rate < 10 ? fmt::format("{:.2g}", rate) : format_count(static_cast<size_t>(std::llround(rate)))) +
         " results/s";
}

double get_method_rate(const Result& result) { return 1 / std::max(Seconds(result.round_trip).count(), 1e-9); }

/// Why the screen shows fewer results than the method could deliver.
std::string describe_rate_limit(const State& state, const Result& result) {
  if (state.recording) return "The output advances at this measured rate.";
  if (const Activity& activity = state.snapshot->activity;
      Clock::now() - activity.start_time > Seconds(1) && is_visibly_busy(activity))
    return describe(activity);
  if (!state.displayed_results_per_second) return {};
  const double rate = *state.displayed_results_per_second;
  if (rate > 0.8 * get_method_rate(result)) return "The method sets the rate.";
  return fmt::format("Alone: {}. The limit is {}.", format_result_rate(get_method_rate(result)),
                     rate > 0.9 * state.frames_per_second ? "the frame rate" : "verifying and drawing");
}

void draw_live_figures(const View& view, Box box, const Result& result) {
  const Canvas& canvas = view.canvas;
  const State& state = view.state;
  Box figures = box.cut_top(live_figures_height);
  canvas.text(figures.cut_left(330), format_time(get_time(result, state.metric)), {Face::headline});
  figures = figures.inset(0, 10);
  figures.cut_left(16);
  const std::optional<double> rate = state.recording ? get_method_rate(result) : state.displayed_results_per_second;
  canvas.text(figures.cut_top(42), rate ? format_result_rate(*rate) : "", {Face::strong, theme::text, Align::right});
  canvas.text(figures,
              !rate             ? ""
              : state.recording ? "measured and verified"
                                : "shown, each verified",
              {Face::small, theme::good, Align::right});
  canvas.text(box, describe_rate_limit(state, result), live_note_style);
}

void draw_live_status(const View& view, Box box, const Result* result) {
  const Canvas& canvas = view.canvas;
  const Activity& activity = view.state.snapshot->activity;
  if (view.state.hides_times) {
    canvas.text(box, "Take a guess.", {Face::headline, theme::muted, Align::left, 0.7F});
  } else if (result == nullptr || result->is_pending()) {
    draw_spinner(view, box.cut_left(56).centre(), 20, theme::muted);
    box.cut_left(18);
    canvas.text(box, is_visibly_busy(activity) ? describe(activity) : "starting", {Face::title, theme::muted});
  } else if (result->is_ranked()) {
    draw_live_figures(view, box, *result);
  } else {
    canvas.text(box.cut_top(48), name_of(result->status),
                {Face::title, is_fault(result->status) ? theme::bad : theme::muted});
    canvas.paragraph(box, result->reason, {Face::small});
  }
}

/// A mark for each result that reached the screen, so that a stutter shows in a still too.
void draw_arrival_history(const View& view, Box box, const std::deque<Seconds>& arrival_times, Colour colour) {
  const Canvas& canvas = view.canvas;
  canvas.text(box.cut_right(86), fmt::format("last {:.0f} s", live_history_duration.count()),
              {Face::small, theme::muted, Align::right, 0.8F});
  const Box strip = box.centred(box.width(), 16);
  canvas.fill(strip, theme::control);
  const float mark_width = std::max(2.0F, 1 / canvas.scale());
  for (const Seconds time : arrival_times) {
    const auto age = static_cast<float>((view.state.now - time) / live_history_duration);
    const float right = strip.right - (strip.width() - mark_width) * age;
    canvas.fill({right - mark_width, strip.top, right, strip.bottom}, colour);
  }
}

struct LiveColumns {
  Box key;
  Box name;
  Box track;
  Box time;
};

LiveColumns split_live_row(Box line) {
  LiveColumns columns;
  columns.key = line.cut_left(32);
  columns.name = line.cut_left(216);
  columns.time = line.cut_right(112);
  columns.track = line.inset(8, 0);
  return columns;
}

void draw_live_row(const View& view, Box line, size_t row, const BarAxis& axis) {
  Canvas& canvas = view.canvas;
  const State& state = view.state;
  const Result& result = state.snapshot->displayed.results[row];
  const LiveColumns columns = split_live_row(line);
  const Box band = line.inset(-12, 1);
  const Pointer pointer = canvas.sense(band);
  if (pointer.clicked) view.send(action::SelectRow{row});
  if ((pointer.hovers && state.shows_controls) || is_highlighted_row(state, row))
    canvas.fill(band, theme::translucent_highlight, 8);

  const bool can_run = result.status != Status::unavailable && result.status != Status::unsupported;
  if (row < 10)
    canvas.text(columns.key, std::to_string((row + 1) % 10), {Face::small, can_run ? theme::muted : theme::faint});
  const MethodConfig& config = state.snapshot->rows[row];
  const bool has_other_rows = std::ranges::count(state.snapshot->rows, config.method, &MethodConfig::method) > 1;
  canvas.text(columns.name, has_other_rows ? to_string(config) : config.method,
              {Face::strong, can_run ? view.get_method_colour(result.method) : theme::faint, Align::left, 0.84F});
  if (result.is_ranked()) {
    if (!state.hides_times) draw_time_bar(view, columns.track.centred(columns.track.width(), 20), result, axis);
    canvas.text(columns.time, state.hides_times ? "?" : format_time(get_time(result, state.metric)),
                {Face::mono, theme::text, Align::right, 0.78F});
  } else {
    canvas.text({columns.track.left, line.top, line.right, line.bottom},
                result.is_pending() ? "not tried" : name_of(result.status),
                {Face::small, is_fault(result.status) ? theme::bad : theme::faint, Align::right, 0.88F});
  }
}

/// What the output on the screen is.
std::string describe_live_output(const State& state, const Result* result) {
  const LiveFrame* frame = state.find_displayed_frame();
  if (state.recording) {
    if (frame == nullptr) return {};
    return fmt::format("A simulation: the measured method is not running. This CPU redraws the output, {}at size {}.",
                       frame->has_substitute_inputs ? "on generated inputs " : "", format_short_size(frame->shape));
  }
  if (result != nullptr && !state.get_compile_errors(result->method).empty())
    return "As saved, this kernel does not compile. F3 shows the errors.";
  const std::string hint = "Number keys switch the method.";
  return frame == nullptr || result == nullptr ? hint : fmt::format("{} Checked: {}.", hint, result->verification);
}

}  // namespace

void draw_live_panel(const View& view, Box box, const BarAxis& axis, const std::deque<Seconds>& arrival_times) {
  const Canvas& canvas = view.canvas;
  const State& state = view.state;
  constexpr float fixed_height = 2 * live_panel_padding + live_heading_height + live_figures_height + live_line_height +
                                 live_history_height + live_axis_height + live_note_height;
  const size_t row_count = state.snapshot->rows.size();
  const size_t shown_count =
      std::min(row_count, static_cast<size_t>(std::max(1.0F, (box.height() - fixed_height) / live_row_height)));
  const size_t selected_row = state.find_selected_row().value_or(0);
  const size_t first_row = std::min(row_count - shown_count, selected_row - std::min(selected_row, shown_count / 2));
  box = box.cut_top(fixed_height + live_row_height * static_cast<float>(shown_count));
  canvas.fill(box, theme::translucent_panel, panel_radius);
  box = box.inset(28, live_panel_padding);

  const Result* result = state.find_selected_result();
  const bool names_method = result != nullptr && is_highlighted_row(state, selected_row);
  const Colour colour = names_method ? view.get_method_colour(result->method) : theme::muted;
  Box heading = box.cut_top(live_heading_height);
  if (names_method) {
    if (result->is_ranked() && !state.hides_times) {
      const char* meaning =
          std::array{"median round trip", "median kernel time", "first call"}.at(static_cast<size_t>(state.metric));
      heading.cut_right(canvas.text(heading, meaning, {Face::small, theme::muted, Align::right, 0.9F}) + 16);
    }
    heading.cut_left(canvas.text(heading, result->method, {Face::strong, colour, Align::left, 1.1F}) + 16);
    canvas.text(heading, tag_of(*result), {Face::small, theme::muted});
  }
  draw_live_status(view, box.cut_top(live_figures_height + live_line_height), result);
  draw_arrival_history(view, box.cut_top(live_history_height), arrival_times, colour);
  canvas.paragraph(box.cut_bottom(live_note_height), describe_live_output(state, result), live_note_style);

  const LiveColumns header = split_live_row(box.cut_top(live_axis_height));
  const Box title{header.key.left, header.key.top, header.name.right - 16, header.key.bottom};
  draw_time_axis(view, title, header.track, box.bottom, axis);
  if (shown_count < row_count) canvas.text(header.time, "↑ ↓", {Face::small, theme::muted, Align::right, 0.8F});
  for (size_t row = first_row; row < first_row + shown_count; ++row)
    draw_live_row(view, box.cut_top(live_row_height), row, axis);
}

}  // namespace gpuworth
