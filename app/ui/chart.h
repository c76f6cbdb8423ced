#pragma once

#include <functional>
#include <optional>

#include "app/ui/canvas.h"
#include "core/base/units.h"

/// The pieces of a log-log chart.
namespace gpuworth {

struct Span {
  double low = 0;
  double high = 0;

  void cover(double value);
  [[nodiscard]] bool is_empty() const { return high == 0; }
  /// Out to powers of ten.
  [[nodiscard]] Span in_decades() const;
  /// How far along it a value is, on a logarithmic scale.
  [[nodiscard]] float share_of(double value) const;
};

/// An axis that holds still while measurements wobble. It moves only for values that it does not cover, or
/// that leave much of it bare.
class SteadySpan {
 public:
  /// `roomy` covers `needed`, and is taken up if the axis must move.
  Span hold(Span needed, Span roomy, double most_slack);
  Span hold_decades(Span needed) { return hold(needed, needed.in_decades(), 100); }

 private:
  Span held_;
};

using AxisLabel = std::function<std::string(double)>;

struct Chart {
  Box plot;
  Span x;
  Span y;

  /// Draws the grid and its labels in `box`, and gives what is left for the plot.
  static Chart draw(const Canvas& canvas, Box box, Span x, Span y, const AxisLabel& x_label, const AxisLabel& y_label);
  [[nodiscard]] ImVec2 at(double x_value, double y_value) const;
};

/// A disc, a square, a diamond and so on, so that colour is not all that tells curves apart.
void draw_marker(const Canvas& canvas, ImVec2 at, size_t kind, float radius, Colour colour);

/// Places for labels that want to be at `wanted`, in rising order: `gap` apart and inside the box.
std::vector<float> spread_out(std::vector<float> wanted, float gap, Box box);

/// "10 µs", for a power of ten.
std::string decade_label(double milliseconds);

}  // namespace gpuworth
