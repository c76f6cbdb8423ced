#pragma once

#include "app/session/actions.h"
#include "app/ui/chart.h"

namespace gpuworth {

class Textures;

/// What every view is given. A view only reads the state; a click becomes an action.
struct View {
  Canvas& canvas;
  const State& state;
  std::vector<Action>& actions;

  void send(Action action) const { actions.push_back(std::move(action)); }
  [[nodiscard]] Colour get_method_colour(std::string_view id) const {
    return theme::get_method_colour(*state.registry, id);
  }
};

constexpr float panel_radius = 14;
constexpr float panel_gap = 20;

// Around every page

void draw_top_bar(const View& view, Box box);
float get_footer_height(const View& view);
void draw_footer(const View& view, Box box);
/// For the Live view: a toast or a scene's caption, on a card at the bottom of `box`. A caption is cut from `box`.
void draw_floating_footer(const View& view, Box& box);
void draw_slide_toast(const View& view);
void draw_status_line(const View& view, Box box);
/// Cut from the left of `line`.
void draw_badge(const Canvas& canvas, Box& line, std::string_view words, Colour colour);
/// "NVIDIA H100 · AMD EPYC": each once, GPUs first.
std::string format_device_names(const std::vector<DeviceInfo>& devices);

// The parts of the ResultSet view

/// Rows lower than this cannot be read from the back of a room.
constexpr float lowest_row = 30;

void draw_operands(const View& view, Box box, Textures& textures);
void draw_preview(Canvas& canvas, Box room, const SharedPreview& preview, Textures& textures);
void draw_mismatch_map(const Canvas& canvas, Box room, const SharedPreview& map, Textures& textures);
void draw_headline(const View& view, Box box);
void draw_timeline(const View& view, Box box, SteadySpan& axis);

// Small things that several views use

/// Whether the type has been enlarged so far that little else fits.
inline bool is_cramped(const Canvas& canvas) { return canvas.whole().height() < 900; }
/// Whether the work in hand has gone on long enough to be worth showing.
inline bool is_visibly_busy(const Activity& activity) {
  return activity.stage != Stage::idle && Clock::now() - activity.start_time > Seconds(0.3);
}
/// "running, 3 s so far".
std::string describe(const Activity& activity);
/// From 0 to 1 in the moment after times are revealed.
float revealed_share(const State& state);
/// How a method's data travels, and "CPU" if its GPU code runs on the processor.
std::string tag_of(const Result& result);
/// Whether a rate that is `bandwidth_fraction` of the memory bandwidth is clearly above it, on data that caches can
/// hold.
inline bool is_explained_by_cache(const Shape& shape, double bandwidth_fraction) {
  return bandwidth_fraction > 1.1 && count_total_bytes(shape) < 128 * mebibyte;
}
/// Each backend has its own marker in charts.
size_t marker_of(const State& state, const Result& result);

void draw_spinner(const View& view, ImVec2 centre, float radius, Colour colour);
void draw_progress(const Canvas& canvas, Box track, double done);
/// Gives the share of the way along that the mouse is dragging it to.
std::optional<float> draw_slider(Canvas& canvas, Box box, float share);
/// Cut from the right of the line.
void draw_metric_tabs(const View& view, Box& line);
/// A panel with only these words.
void draw_notice(const View& view, Box box, std::string_view words);

}  // namespace gpuworth
