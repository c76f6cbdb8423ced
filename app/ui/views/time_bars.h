#pragma once

#include "app/ui/views/views.h"

/// The bar charts of the Race and Live views. A bar's length is one time on a labelled axis; it is never subdivided.
namespace gpuworth {

struct BarAxis {
  SteadySpan steady;
  Span span;  ///< In milliseconds. A linear axis starts at 0 instead of `span.low`.
  bool is_logarithmic = false;
  Metric metric = Metric::round_trip;

  void follow(const State& state);
  /// From 0 to 1 along the axis.
  [[nodiscard]] float get_position(Milliseconds time) const;
  /// Round times, at least `min_gap` apart in position.
  [[nodiscard]] std::vector<Milliseconds> get_ticks(float min_gap) const;
};

/// The axis's name goes in `title` and its tick labels in `labels`, from which grid lines run down to `grid_bottom`.
void draw_time_axis(const View& view, Box title, Box labels, float grid_bottom, const BarAxis& axis);
/// With a whisker from the first quartile to the third, where the samples are known.
void draw_time_bar(const View& view, Box track, const Result& result, const BarAxis& axis);
void draw_whisker(const Canvas& canvas, Box box);
/// Whether the result's samples are of the time that `metric` shows, and are enough to have quartiles.
bool has_quartiles(const Result& result, Metric metric);

/// The whole of `box` stands for the round trip, on a linear scale.
void draw_phase_bar(const Canvas& canvas, Box box, const Result& result);
/// Cut from the left of `line`.
void draw_phase_legend(const Canvas& canvas, Box& line);

/// Whether it is selected, and saying so gives no guess away.
bool is_highlighted_row(const State& state, size_t row);

// The Race view's table

constexpr float bars_header_height = 30;
/// A header, and rows [first, first + count).
void draw_bars(const View& view, Box box, const BarAxis& axis, size_t first, size_t count);
void draw_legend(const View& view, Box box, std::string_view remark);

}  // namespace gpuworth
