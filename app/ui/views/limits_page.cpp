// A roofline. A device's rate is limited by its peak arithmetic rate, which is the horizontal line, and by its memory
// bandwidth, which is the slope. The problem's arithmetic intensity decides which applies.

#include <algorithm>
#include <cmath>

#include "app/ui/views/pages.h"

namespace gpuworth {
namespace {

bool has_no_arithmetic(const Shape& shape) { return count_flops(shape) == 0; }

/// Where there is no arithmetic, as in a flip, each element that is moved counts as an operation.
double operations_in(const Shape& shape) {
  return has_no_arithmetic(shape) ? static_cast<double>(shape.get_element_count()) : count_flops(shape);
}

const char* get_work_unit(const Shape& shape) {
  if (has_no_arithmetic(shape)) return is_pixel(shape.type) ? "px" : "elem";
  return shape.type == ElementType::f32 ? "FLOP" : "op";
}

std::string rate_label(const Shape& shape, double rate, bool is_round) {
  const int unit = std::clamp(static_cast<int>(std::log10(rate) / 3 + 1e-6), 0, 5);
  const double figure = rate / std::pow(1000, unit);
  return fmt::format("{} {}{}/s", is_round ? fmt::format("{:g}", figure) : format_number(figure),
                     std::array{"", "k", "M", "G", "T", "P"}.at(unit), get_work_unit(shape));
}

struct Roof {
  std::string device;
  Colour colour;
  PeakRates peak_rates;

  [[nodiscard]] double at(double intensity, bool on_tensor_cores) const {
    return std::min(peak_rates.memory_bandwidth * intensity,
                    std::max(peak_rates.arithmetic, on_tensor_cores ? peak_rates.tensor : 0));
  }
};

std::string roof_name(const Result& result) {
  return result.device.kind == DeviceKind::cpu ? "CPU" : result.device.name.substr(0, result.device.name.find(" ("));
}

/// One for each piece of hardware, with the best that any API got from it.
std::vector<Roof> roofs_in(const View& view) {
  const ResultSet& result_set = view.state.snapshot->displayed;
  std::vector<Roof> roofs;
  for (const Result& result : result_set.results) {
    if (!result.is_ranked() || result.peak_rates.memory_bandwidth <= 0 || result.peak_rates.arithmetic <= 0) continue;
    auto roof = std::ranges::find(roofs, roof_name(result), &Roof::device);
    if (roof == roofs.end())
      roof = roofs.insert(roof, {roof_name(result),
                                 view.get_method_colour(result.device.kind == DeviceKind::cpu
                                                            ? view.state.registry->get_host_backend().name
                                                            : std::string_view(result.method)),
                                 {}});
    for (double PeakRates::* ceiling : {&PeakRates::memory_bandwidth, &PeakRates::arithmetic, &PeakRates::tensor})
      roof->peak_rates.*ceiling = std::max(roof->peak_rates.*ceiling, result.peak_rates.*ceiling);
  }
  return roofs;
}

void draw_roof(const Canvas& canvas, const Chart& chart, const Roof& roof) {
  const auto [copy, arithmetic, tensor] = roof.peak_rates;
  const double foot = std::max(chart.x.low, chart.y.low / copy);
  const ImVec2 ridge = chart.at(arithmetic / copy, arithmetic);
  canvas.line(std::array{chart.at(foot, foot * copy), ridge, chart.at(chart.x.high, arithmetic)}, roof.colour, 4);
  if (tensor > arithmetic)
    canvas.dashed_line(std::array{ridge, chart.at(tensor / copy, tensor), chart.at(chart.x.high, tensor)}, roof.colour,
                       3);
}

std::string format_roof_label(const Shape& shape, const Roof& roof) {
  std::string label =
      fmt::format("{}: {} GB/s, peak {}", roof.device, format_number(roof.peak_rates.memory_bandwidth / 1e9),
                  rate_label(shape, roof.peak_rates.arithmetic, false));
  if (roof.peak_rates.tensor > 0)
    label += fmt::format(", {} on tensor cores (dashed)", rate_label(shape, roof.peak_rates.tensor, false));
  return label;
}

/// If the labels do not fit, they all shrink alike.
void draw_roof_key(const Canvas& canvas, Box box, const Shape& shape, const std::vector<Roof>& roofs) {
  constexpr float swatch_width = 32;
  constexpr float swatch_gap = 12;
  constexpr float entry_gap = 40;
  float text_width = 0;
  for (const Roof& roof : roofs) text_width += canvas.width_of(format_roof_label(shape, roof), {Face::small});
  const float spacing = static_cast<float>(roofs.size()) * (swatch_width + swatch_gap + entry_gap) - entry_gap;
  const float size = std::clamp((box.width() - spacing) / text_width, 0.7F, 1.0F);
  for (const Roof& roof : roofs) {
    if (box.width() < swatch_width + swatch_gap) break;
    canvas.fill(box.cut_left(swatch_width).centred(swatch_width, 5), roof.colour, 2);
    box.cut_left(swatch_gap);
    box.cut_left(canvas.text(box, format_roof_label(shape, roof), {Face::small, theme::muted, Align::left, size}) +
                 entry_gap);
  }
}

/// The methods with no dot, cut from the bottom of `names`.
void draw_absentees(const Canvas& canvas, Box& names, const ResultSet& result_set) {
  const auto is_absent = [](const Result& result) { return result.status != Status::ok; };
  const auto count = static_cast<float>(std::ranges::count_if(result_set.results, is_absent));
  const float height = std::min(34.0F, names.height() / static_cast<float>(result_set.results.size()));
  Box list = names.cut_bottom(count * height);
  for (const Result& result : result_set.results) {
    if (!is_absent(result)) continue;
    Box line = list.cut_top(height);
    const Colour colour = is_fault(result.status) ? theme::bad : theme::faint;
    canvas.text(line.cut_right(170), name_of(result.status), {Face::small, colour, Align::right, height / 34});
    canvas.text(line, result.method, {Face::strong, colour, Align::left, height / 38});
  }
}

bool uses_tensor_cores(const State& state, const Result& result) {
  const MethodDescriptor* method =
      state.registry->find_method(*state.snapshot->displayed.problem.shape.operation, result.method);
  const KernelVariant* variant = method != nullptr ? method->find_variant(result.kernel_variant) : nullptr;
  return variant != nullptr && variant->uses_tensor_cores;
}

/// Why a rate is above its roofline. Empty if none is.
std::string explain_excess_rates(const View& view, const std::vector<Roof>& roofs, double intensity) {
  const Shape& shape = view.state.snapshot->displayed.problem.shape;
  std::string explanation;
  for (const Result& result : view.state.snapshot->displayed.results) {
    const auto roof = std::ranges::find(roofs, roof_name(result), &Roof::device);
    if (!result.is_ranked() || roof == roofs.end() || view.state.hides_times) continue;
    const double limit = roof->at(intensity, uses_tensor_cores(view.state, result));
    const double fraction = operations_in(shape) / Seconds(view.state.get_displayed_time(result)).count() / limit;
    if (limit == roof->peak_rates.memory_bandwidth * intensity && is_explained_by_cache(shape, fraction)) {
      return fmt::format("* Above the memory bandwidth: the {} of data stay in cache between runs.",
                         format_bytes(count_total_bytes(shape)));
    }
    if (fraction > 1)
      explanation = "* The roofline is measured too, and a kernel can slightly outrun that measurement.";
  }
  return explanation;
}

/// One problem has one intensity, so the dots stand in a column, and lines lead to their names.
void draw_dots(const View& view, Box names, const Chart& chart, const std::vector<Roof>& roofs, double intensity) {
  Canvas& canvas = view.canvas;
  const State& state = view.state;
  const ResultSet& result_set = state.snapshot->displayed;
  const auto rate_of = [&](const Result* result) {
    return operations_in(result_set.problem.shape) / Seconds(state.get_displayed_time(*result)).count();
  };
  std::vector<const Result*> ranked;
  for (const Result& result : result_set.results) {
    if (result.is_ranked()) ranked.push_back(&result);
  }
  std::ranges::sort(ranked, std::greater(), rate_of);
  std::vector<float> heights(ranked.size());
  std::ranges::transform(ranked, heights.begin(),
                         [&](const Result* result) { return chart.at(intensity, rate_of(result)).y; });
  const float gap = std::min(42.0F, names.height() / static_cast<float>(ranked.size()));
  const std::vector<float> places = spread_out(heights, gap, names);
  const float size = std::min(1.0F, gap / 38);
  if (!places.empty())
    canvas.text({names.left, places[0] - gap / 2 - 30, names.right, places[0] - gap / 2}, "of its roofline",
                {Face::small, theme::faint, Align::right, 0.88F});
  for (size_t i = 0; i < ranked.size(); ++i) {
    const Result& result = *ranked[i];
    const Colour colour = view.get_method_colour(result.method);
    const ImVec2 dot{chart.at(intensity, 1).x,
                     chart.plot.bottom + (heights[i] - chart.plot.bottom) * revealed_share(state)};
    canvas.line(std::array{dot, ImVec2(chart.plot.right + 6, dot.y), ImVec2(names.left - 14, places[i])},
                theme::blend(theme::panel, colour, 0.45F), 1.5F);
    draw_marker(canvas, dot, marker_of(state, result), 11, theme::panel);
    draw_marker(canvas, dot, marker_of(state, result), 8.5F, colour);

    Box line{names.left, places[i] - gap / 2, names.right, places[i] + gap / 2};
    if (&result == state.find_selected_result()) canvas.fill(line.inset(-10, 1), theme::highlight, 8 * size);
    if (canvas.sense(line).clicked)
      view.send(action::SelectRow{static_cast<size_t>(&result - result_set.results.data())});
    const auto roof = std::ranges::find(roofs, roof_name(result), &Roof::device);
    const double share =
        roof == roofs.end() ? 0 : 100 * rate_of(&result) / roof->at(intensity, uses_tensor_cores(state, result));
    const std::string percent =
        share == 0 ? "" : fmt::format("{:.{}f}%{}", share, share < 1 ? 1 : 0, share > 100 ? "*" : "");
    canvas.text(line.cut_right(96), percent, {Face::small, theme::muted, Align::right, size});
    canvas.text(line.cut_right(176), rate_label(result_set.problem.shape, rate_of(&result), false),
                {Face::small, theme::text, Align::right, size});
    const bool is_emulated = result.device.kind == DeviceKind::cpu && result.transfer != Transfer::none;
    canvas.text(line, result.method + (is_emulated ? ", CPU" : ""), {Face::strong, colour, Align::left, 0.94F * size});
  }
}

}  // namespace

void LimitsPage::draw(const View& view, Box box) {
  const Canvas& canvas = view.canvas;
  const State& state = view.state;
  const Shape& shape = state.snapshot->displayed.problem.shape;
  const std::vector<Roof> roofs = roofs_in(view);
  if (roofs.empty())
    return draw_notice(
        view, box,
        state.recording ? "This recording has no peak rates for these methods." : "Measuring the peak rates…");

  const double intensity = operations_in(shape) / static_cast<double>(count_total_bytes(shape));
  Span intensities{0.1, 100};
  intensities.cover(intensity / 1.5);
  intensities.cover(intensity * 1.5);
  Span rates;
  for (const Roof& roof : roofs) {
    const double top = std::max(roof.peak_rates.arithmetic, roof.peak_rates.tensor);
    intensities.cover(2 * top / roof.peak_rates.memory_bandwidth);
    rates.cover(top * 1.2);
    rates.cover(roof.at(intensities.low, false));
  }
  for (const Result& result : state.snapshot->displayed.results) {
    if (result.is_ranked()) rates.cover(operations_in(shape) / Seconds(state.get_displayed_time(result)).count());
  }

  canvas.fill(box, theme::panel, panel_radius);
  box = box.inset(32, 14);
  Box heading = box.cut_top(50);
  draw_metric_tabs(view, heading);
  canvas.text(heading, fmt::format("Roofline, at {} {}/byte", format_number(intensity), get_work_unit(shape)),
              {Face::strong});
  draw_roof_key(canvas, box.cut_bottom(44), shape, roofs);
  Box names = box.cut_right(std::min(540.0F, box.width() * 0.4F));
  if (const std::string note = explain_excess_rates(view, roofs, intensity); !note.empty())
    canvas.paragraph(names.cut_bottom(60), note, {Face::small, theme::text, Align::left, 0.92F});
  box.cut_right(64);
  const Box y_title = box.cut_top(44);
  canvas.text({y_title.left, y_title.top, y_title.right, y_title.bottom - 14},
              fmt::format("↑ Performance ({}/s)", get_work_unit(shape)),
              {Face::small, theme::text, Align::left, 0.92F});
  const Box x_title = box.cut_bottom(24);
  names.cut_top(34);
  const Chart chart = Chart::draw(
      canvas, box, intensities.in_decades(), rates_.hold_decades(rates),
      [](double value) { return fmt::format("{:g}", value); },
      [&](double rate) { return rate_label(shape, rate, true); });
  canvas.text({chart.plot.left, x_title.top - 8, chart.plot.right, x_title.bottom},
              fmt::format("Arithmetic intensity ({}/byte)", get_work_unit(shape)),
              {Face::small, theme::text, Align::centre, 0.92F});
  canvas.dashed_line(std::array{chart.at(intensity, chart.y.low), chart.at(intensity, chart.y.high)}, theme::faint, 2);
  for (const Roof& roof : roofs) draw_roof(canvas, chart, roof);
  draw_absentees(canvas, names, state.snapshot->displayed);
  if (!state.hides_times) return draw_dots(view, names, chart, roofs, intensity);
  canvas.text(names, "?", {Face::headline, theme::muted, Align::centre});
}

}  // namespace gpuworth
