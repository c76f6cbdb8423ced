#include <algorithm>

#include "app/ui/views/time_bars.h"

namespace gpuworth {
namespace {

constexpr float tallest_row = 140;
/// The IQR's figure gives way to the bars below this width; its whisker stays.
constexpr float min_track_width_with_iqr = 330;

/// What all rows share, so that they line up.
struct TableLayout {
  float size;  ///< Of the font.
  float name_width;
  bool has_phases;
  bool has_iqr;
};

struct RowCells {
  Box name;
  Box track;
  Box time;
  Box iqr;
  Box speed_up;
  Box phases;
  Box mark;
};

RowCells split_row(Box line, const TableLayout& layout) {
  RowCells cells;
  cells.name = line.cut_left(layout.name_width);
  cells.mark = line.cut_right(28);
  line.cut_right(14 * layout.size);
  if (layout.has_phases) {
    cells.phases = line.cut_right(132 * layout.size);
    line.cut_right(24 * layout.size);
  }
  cells.speed_up = line.cut_right(112 * layout.size);
  cells.iqr = line.cut_right(layout.has_iqr ? 76 * layout.size : 0);
  cells.time = line.cut_right(130 * layout.size);
  line.cut_right(16);
  cells.track = line;
  return cells;
}

/// False if every row is a host method, whose time is all kernel.
bool shows_phases(const State& state) {
  return state.metric == Metric::round_trip && std::ranges::any_of(state.snapshot->rows, [&](const MethodConfig& row) {
           return state.registry->find_backend(row.method) != &state.registry->get_host_backend();
         });
}

TextStyle tag_style(float size) { return {Face::small, theme::muted, Align::left, 0.8F * std::max(size, 0.85F)}; }

void draw_mark(const View& view, Box box, const Result& result, float size) {
  const ImVec2 at = box.centre();
  const auto stroke = [&](Colour colour, std::initializer_list<ImVec2> offsets) {
    std::vector<ImVec2> points;
    for (const ImVec2 offset : offsets) points.emplace_back(at.x + offset.x * size, at.y + offset.y * size);
    view.canvas.line(points, colour, 2.6F * size);
  };
  const Activity& activity = view.state.snapshot->activity;
  if (activity.method == result.method && is_visibly_busy(activity))
    return draw_spinner(view, at, 10 * size, view.get_method_colour(result.method));
  if (result.is_ranked()) return stroke(theme::good, {{-9, 0}, {-3, 6}, {9, -7}});
  if (!is_fault(result.status)) return;
  stroke(theme::bad, {{-7, -7}, {7, 7}});
  stroke(theme::bad, {{-7, 7}, {7, -7}});
}

void draw_name(const View& view, Box box, size_t row, float size) {
  const Canvas& canvas = view.canvas;
  const Result& result = view.state.snapshot->displayed.results[row];
  const bool greyed = result.status == Status::unavailable || result.status == Status::unsupported;
  const Box key = box.cut_left(34).centred(34 * size, 34 * size);
  if (row < 10) {
    canvas.outline(key, theme::control, 7 * size);
    canvas.text(key, std::to_string((row + 1) % 10),
                {Face::small, greyed ? theme::faint : theme::muted, Align::centre, 0.9F * size});
  }
  box.cut_left(18);
  const std::string tag = tag_of(result);
  Box name = box;
  name.cut_right(canvas.width_of(tag, tag_style(size)) + 18);
  box.cut_left(
      canvas.text(name, result.method,
                  {Face::strong, greyed ? theme::faint : view.get_method_colour(result.method), Align::left, size}) +
      10);

  canvas.text(box, tag, tag_style(size));
}

std::string note_for(const State& state, const Result& result) {
  if (result.status != Status::ok) return result.reason;
  const Activity& activity = state.snapshot->activity;
  if (activity.method == result.method && is_visibly_busy(activity)) return describe(activity);
  return state.request.runs_all_rows || &result == state.find_selected_result() ? "waiting its turn" : "not run yet";
}

void draw_row_background(const View& view, Box line, size_t row, float size) {
  const Box band = line.inset(-16, line.height() * 0.04F);
  const Pointer pointer = view.canvas.sense(band);
  if (pointer.clicked) view.send(action::SelectRow{row});
  if (is_highlighted_row(view.state, row)) {
    view.canvas.fill(band, theme::highlight, 10 * size);
  } else if (pointer.hovers && view.state.shows_controls) {
    view.canvas.fill(band, theme::blend(theme::panel, theme::highlight, 0.5F), 10 * size);
  }
}

void draw_table_row(const View& view, Box line, size_t row, const BarAxis& axis, const TableLayout& layout) {
  const Canvas& canvas = view.canvas;
  const State& state = view.state;
  const Result& result = state.snapshot->displayed.results[row];
  const float size = layout.size;
  const RowCells cells = split_row(line, layout);
  draw_name(view, cells.name, row, size);
  draw_mark(view, cells.mark, result, size);
  if (!result.is_ranked()) {
    // The note covers the grid lines.
    const Box note{cells.track.left, line.top, cells.mark.left - 14, line.bottom};
    const Box cover{note.left - 2, line.top, cells.track.right + 2, line.bottom};
    canvas.fill(cover, theme::panel);
    if (is_highlighted_row(state, row)) canvas.fill(cover.inset(0, line.height() * 0.04F), theme::highlight);
    canvas.paragraph(note, note_for(state, result),
                     {Face::body, is_fault(result.status) ? theme::bad : theme::faint, Align::left, 0.92F * size});
    return;
  }
  const float bar_height = std::max(std::min(42.0F, line.height() * 0.66F), line.height() * 0.5F);
  const Box track = cells.track.centred(cells.track.width(), bar_height);
  const Milliseconds time = get_time(result, state.metric);
  canvas.text(cells.time, state.hides_times ? "?" : format_time(time),
              {Face::mono, theme::text, Align::right, 0.9F * size});
  if (state.hides_times) return canvas.outline(track, theme::control, 4);

  draw_time_bar(view, track, result, axis);
  if (layout.has_iqr && has_quartiles(result, state.metric)) {
    const double percent = 100 * result.relative_iqr;
    canvas.text(cells.iqr, fmt::format("{:.{}f}%", percent, percent < 9.95 ? 1 : 0),
                {Face::small, theme::muted, Align::right, 0.92F * size});
  }
  const Milliseconds baseline = get_time(*find_baseline(state.snapshot->displayed.results, state.metric), state.metric);
  canvas.text(cells.speed_up, format_ratio(baseline / time), {Face::mono, theme::muted, Align::right, 0.9F * size});
  if (layout.has_phases) draw_phase_bar(canvas, cells.phases.centred(cells.phases.width(), bar_height), result);
}

void draw_table_header(const View& view, Box line, float grid_bottom, const BarAxis& axis, const TableLayout& layout) {
  const RowCells cells = split_row(line, layout);
  draw_time_axis(view, {cells.name.left, line.top, cells.name.right - 40, line.bottom - 4}, cells.track, grid_bottom,
                 axis);
  if (view.state.hides_times) return;
  const auto draw_title = [&](Box cell, const char* title, Align align) {
    cell.cut_bottom(4);
    view.canvas.text(cell, title, {Face::small, theme::muted, align, 0.8F});
  };
  draw_title(cells.time, view.state.metric == Metric::first_call ? "time" : "median", Align::right);
  if (layout.has_iqr) draw_title(cells.iqr, "IQR", Align::right);
  draw_title(cells.speed_up, "speed-up", Align::right);
  if (layout.has_phases) draw_title(cells.phases, "share of time", Align::left);
}

TableLayout make_table_layout(const View& view, Box box, float row_height) {
  TableLayout layout{std::min({1.0F, 0.2F + row_height / 50, 0.3F + box.width() / 1900}), 0, shows_phases(view.state),
                     view.state.metric == Metric::round_trip};
  for (const Result& result : view.state.snapshot->displayed.results) {
    // Room for a tag whether or not it has one yet, so that the bars do not shift.
    const BackendDescriptor* backend = view.state.registry->find_backend(result.method);
    const bool has_no_tag = (backend != nullptr && backend->is_host) || result.status == Status::unavailable;
    const float tag_width =
        has_no_tag ? 0
                   : view.canvas.width_of(result.device.kind == DeviceKind::gpu ? "pipelined" : "CPU, pageable",
                                          tag_style(layout.size));
    layout.name_width =
        std::max(layout.name_width,
                 view.canvas.width_of(result.method, {.face = Face::strong, .size = layout.size}) + tag_width + 82);
  }
  layout.name_width = std::clamp(layout.name_width, std::min(260.0F, box.width() * 0.4F), box.width() * 0.4F);
  if (split_row(box, layout).track.width() < min_track_width_with_iqr) layout.has_iqr = false;
  return layout;
}

}  // namespace

void draw_bars(const View& view, Box box, const BarAxis& axis, size_t first, size_t count) {
  const Box header = box.cut_top(bars_header_height);
  const float height = std::min(tallest_row, box.height() / static_cast<float>(std::max<size_t>(count, 1)));
  const TableLayout layout = make_table_layout(view, box, height);
  Box backgrounds = box;
  for (size_t row = first; row < first + count; ++row)
    draw_row_background(view, backgrounds.cut_top(height), row, layout.size);
  draw_table_header(view, header, backgrounds.top, axis, layout);
  for (size_t row = first; row < first + count; ++row) draw_table_row(view, box.cut_top(height), row, axis, layout);
}

void draw_legend(const View& view, Box box, std::string_view remark) {
  Canvas& canvas = view.canvas;
  const State& state = view.state;
  const std::vector<Result>& results = state.snapshot->displayed.results;
  if (state.find_current_scene() == nullptr && !state.recording && state.shows_controls) {
    if (canvas.tab_at_right(box, "List all", state.request.shows_all_methods, Face::small))
      view.send(action::ToggleAllMethods{});
    if (canvas.tab_at_right(box, "Run all", state.request.runs_all_rows, Face::small)) view.send(action::ToggleRace{});
  }
  if (!remark.empty()) box.cut_right(canvas.text(box, remark, {Face::small, theme::muted, Align::right}) + 22);
  if (state.hides_times) return;
  if (shows_phases(state)) draw_phase_legend(canvas, box);
  if (std::ranges::any_of(results, [&](const Result& result) { return has_quartiles(result, state.metric); })) {
    draw_whisker(canvas, box.cut_left(26).centred(24, 14));
    box.cut_left(8);
    box.cut_left(canvas.text(box, "IQR", {Face::small, theme::muted}) + 22);
  }
  if (const Result* baseline = find_baseline(results, state.metric)) {
    const bool has_other_rows = std::ranges::count(results, baseline->method, &Result::method) > 1;
    canvas.text(box,
                "speed-up vs " + to_string(MethodConfig{baseline->method,
                                                        has_other_rows ? baseline->transfer : Transfer::automatic}),
                {Face::small, theme::muted});
  }
}

}  // namespace gpuworth
