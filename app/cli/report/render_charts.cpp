// x coordinates are percentages and there is no viewBox, so a chart fits any page width and its text keeps its size.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "app/cli/report/document.h"
#include "core/base/units.h"

namespace gpuworth::document {
namespace {

constexpr size_t chart_colour_count = 6;
constexpr size_t chart_row_height = 38;
/// As many labels as fit on a phone.
constexpr size_t max_x_tick_count = 5;
constexpr size_t max_y_tick_count = 8;

/// From the round value below all of `values` to the one above them.
class LogAxis {
 public:
  LogAxis(const std::vector<double>& values, size_t max_tick_count) {
    const double low = get_exponent(std::ranges::min(values));
    const double high = std::max(get_exponent(std::ranges::max(values)), low + 1e-3);
    // Steps of 1, 2, 5 if they fit, and then ever more decades.
    for (int decades_per_step = 0; ticks_.empty() || ticks_.size() > max_tick_count; ++decades_per_step) {
      const auto get_tick = [&](int step) {
        if (decades_per_step > 0) return std::pow(10.0, step * decades_per_step);
        return std::pow(10.0, std::floor(step / 3.0)) * std::array{1, 2, 5}.at((step % 3 + 3) % 3);
      };
      int step = 0;
      while (std::log10(get_tick(step)) < low) ++step;
      while (std::log10(get_tick(step)) > low) --step;
      for (ticks_ = {get_tick(step)}; std::log10(ticks_.back()) < high;) ticks_.push_back(get_tick(++step));
    }
  }

  [[nodiscard]] const std::vector<double>& get_ticks() const { return ticks_; }
  [[nodiscard]] double get_percent(double value) const {
    const double low = std::log10(ticks_.front());
    return 100 * std::clamp((get_exponent(value) - low) / (std::log10(ticks_.back()) - low), 0.0, 1.0);
  }

 private:
  static double get_exponent(double value) { return value > 0 ? std::clamp(std::log10(value), -9.0, 15.0) : -9; }

  std::vector<double> ticks_;
};

std::string format_tick_label(double value, Unit unit) {
  if (unit == Unit::ratio) return fmt::format("{:g}×", value);
  std::string label =
      unit == Unit::bytes ? format_bytes(std::llround(std::min(value, 1e18))) : format_time(Milliseconds(value));
  // Ticks are round, so the decimals are zeros.
  if (const size_t point = label.find('.'); point != std::string::npos) label.erase(point, label.find(' ') - point);
  return label;
}

std::string get_series_class(size_t index) {
  return fmt::format("c{}{}", index % chart_colour_count, index / chart_colour_count % 2 == 1 ? " dashed" : "");
}

/// The labels are below `bottom`, and the outer two stay inside the chart.
std::string render_x_axis(const LogAxis& axis, Unit unit, size_t top, size_t bottom) {
  std::string svg;
  for (const double& tick : axis.get_ticks()) {
    const bool is_last = &tick == &axis.get_ticks().back();
    svg += fmt::format(R"(<line class="grid" x1="{0:.2f}%" x2="{0:.2f}%" y1="{1}" y2="{2}"/>)"
                       R"(<text class="tick" x="{0:.2f}%" y="{3}" text-anchor="{4}">{5}</text>)",
                       axis.get_percent(tick), top, bottom, bottom + 16,
                       &tick == axis.get_ticks().data() ? "start"
                       : is_last                        ? "end"
                                                        : "middle",
                       format_tick_label(tick, unit));
  }
  return svg + '\n';
}

/// The nested element clips a long label before it reaches the value.
std::string render_row_text(const std::string& label, const std::string& value_text, size_t top) {
  return fmt::format(R"(<svg y="{0}" width="68%" height="20"><text y="14"><title>{1}</title>{1}</text></svg>)"
                     R"(<text x="100%" y="{2}" text-anchor="end">{3}</text>)",
                     top, escape_html(label), top + 14, escape_html(value_text));
}

std::string render_figure(const std::string& title, const std::vector<std::string>& legend, std::string_view svg_class,
                          size_t height, const std::string& content) {
  std::string html = fmt::format(R"(<figure><figcaption>{}</figcaption><div class="legend">)", escape_html(title));
  for (size_t index = 0; index < legend.size(); ++index) {
    html += fmt::format(
        R"(<span><svg height="10"><line class="{}" x2="24" y1="5" y2="5" stroke-width="6"/></svg>{}</span>)",
        get_series_class(index), escape_html(legend[index]));
  }
  return html +
         fmt::format("</div>\n<svg class=\"{}\" height=\"{}\" role=\"img\" aria-label=\"{}\">\n{}</svg></figure>\n",
                     svg_class, height, escape_html(title), content);
}

std::string render_typed_chart(const DotChart& chart) {
  if (chart.rows.empty()) return "";
  std::vector<double> values;
  if (chart.unit == Unit::ratio) values = {0.5, 2};
  for (const DotChart::Row& row : chart.rows) values.push_back(row.value);
  const LogAxis axis(values, max_x_tick_count);
  const size_t bottom = chart_row_height * chart.rows.size();
  std::string svg = render_x_axis(axis, chart.unit, 0, bottom);
  size_t top = 0;
  for (const DotChart::Row& row : chart.rows) {
    svg += render_row_text(row.label, row.value_text, top);
    svg += fmt::format(R"(<line class="grid" x2="100%" y1="{0}" y2="{0}"/>)", top + 26);
    svg += fmt::format(R"(<g class="{0}"><line x1="{1:.2f}%" x2="{2:.2f}%" y1="{3}" y2="{3}" stroke-width="2"/>)"
                       R"(<line x1="{4:.2f}%" x2="{5:.2f}%" y1="{3}" y2="{3}" stroke-width="14" opacity=".35"/>)"
                       "<circle cx=\"{2:.2f}%\" cy=\"{3}\" r=\"5\"/></g>\n",
                       get_series_class(row.legend_index), chart.unit == Unit::ratio ? axis.get_percent(1) : 0,
                       axis.get_percent(row.value), top + 26, axis.get_percent(row.value * (1 - row.relative_iqr / 2)),
                       axis.get_percent(row.value * (1 + row.relative_iqr / 2)));
    top += chart_row_height;
  }
  return render_figure(chart.title, chart.legend, "dots", bottom + 20, svg);
}

std::string render_typed_chart(const StackedBarChart& chart) {
  if (chart.rows.empty()) return "";
  std::string svg;
  size_t top = 0;
  for (const StackedBarChart::Row& row : chart.rows) {
    svg += render_row_text(row.label, row.value_text, top);
    const double total = std::accumulate(row.parts.begin(), row.parts.end(), 0.0);
    double left = 0;
    for (size_t index = 0; index < row.parts.size(); ++index) {
      const double width = row.parts[index] / total * 100;
      svg += fmt::format(R"(<rect class="{}" x="{:.2f}%" y="{}" width="{:.2f}%" height="12"/>)",
                         get_series_class(index), left, top + 20, width);
      left += width;
    }
    svg += '\n';
    top += chart_row_height;
  }
  return render_figure(chart.title, chart.legend, "bars", top, svg);
}

std::string render_typed_chart(const LineChart& chart) {
  constexpr size_t top = 22;
  constexpr size_t bottom = 320;
  std::vector<double> byte_counts{chart.requested_byte_count};
  std::vector<double> times;
  for (const auto& points : chart.series) {
    std::ranges::transform(points, std::back_inserter(byte_counts), &LineChart::Point::byte_count);
    std::ranges::transform(points, std::back_inserter(times), &LineChart::Point::milliseconds);
  }
  if (times.empty()) return "";
  const LogAxis x_axis(byte_counts, max_x_tick_count - 1);
  const LogAxis y_axis(times, max_y_tick_count);
  const auto get_y = [&](double time) {
    return std::lerp(double{bottom}, double{top}, y_axis.get_percent(time) / 100);
  };

  std::string svg = render_x_axis(x_axis, Unit::bytes, top, bottom);
  for (const double tick : y_axis.get_ticks()) {
    svg += fmt::format(R"(<line class="grid" x2="100%" y1="{0:.1f}" y2="{0:.1f}"/>)"
                       R"(<text class="tick" x="-8" y="{0:.1f}" dy="4" text-anchor="end">{1}</text>)",
                       get_y(tick), format_tick_label(tick, Unit::milliseconds));
  }
  svg += fmt::format(R"(<line class="c5 dashed" x1="{0:.2f}%" x2="{0:.2f}%" y1="{1}" y2="{2}"/>)"
                     R"(<text class="tick" x="{0:.2f}%" y="14" text-anchor="middle">requested</text>)",
                     x_axis.get_percent(chart.requested_byte_count), top, bottom);
  for (size_t index = 0; index < chart.series.size(); ++index) {
    svg += fmt::format("\n<g class=\"{}\" stroke-width=\"2\">", get_series_class(index));
    const LineChart::Point* previous = chart.series[index].data();
    for (const LineChart::Point& point : chart.series[index]) {
      svg +=
          fmt::format(R"(<line x1="{0:.2f}%" y1="{1:.1f}" x2="{2:.2f}%" y2="{3:.1f}"/>)"
                      R"(<circle cx="{2:.2f}%" cy="{3:.1f}" r="3"><title>{4}</title></circle>)",
                      x_axis.get_percent(previous->byte_count), get_y(previous->milliseconds),
                      x_axis.get_percent(point.byte_count), get_y(point.milliseconds), escape_html(point.description));
      previous = &point;
    }
    svg += "</g>";
  }
  return render_figure(chart.title, chart.legend, "lines", bottom + 20, svg);
}

}  // namespace

std::string render_chart(const Chart& chart) {
  return std::visit([](const auto& typed) { return render_typed_chart(typed); }, chart);
}

}  // namespace gpuworth::document
