#include "app/ui/views/views.h"
#include "core/results/throughput.h"

namespace gpuworth {
namespace {

std::string meaning_of_time(const State& state, const Result& result) {
  constexpr std::array ways{
      "", ", pageable copies", ", pageable, staged", ", pinned copies", ", mapped memory", ", pinned, overlapped", ""};
  std::string meaning =
      std::array{"round trip", "kernel alone", "first call, with all set-up"}.at(static_cast<size_t>(state.metric));
  if (state.metric == Metric::round_trip) meaning += ways.at(static_cast<size_t>(result.transfer));
  if (state.metric == Metric::kernel)
    meaning += result.uses_device_clock ? ", by the device's clock" : ", by the host's clock";
  if (state.metric == Metric::round_trip && result.setup.count() > 0)
    meaning += " (setup " + format_time(result.setup) + ")";
  if (result.is_live) meaning += " · live";
  if (result.has_cold_caches) meaning += " · cold caches";
  return meaning + " · " + format_bytes(result.peak_memory) + " peak";
}

std::string details_of(const State& state, const Result& result) {
  const Shape& shape = state.snapshot->displayed.problem.shape;
  std::string details;
  if (state.metric != Metric::kernel) {
    details = "kernel " + format_time(result.phases.kernel) + " · ";
  } else if (state.find_current_scene() == nullptr) {  // A later scene may ask the audience to guess it.
    details = "round trip " + format_time(result.round_trip) + " · ";
  }
  details += format_throughput(shape, result);
  if (const auto share = compute_bandwidth_fraction(shape, result)) {
    const std::string bandwidth = format_number(result.peak_rates.memory_bandwidth / 1e9) + " GB/s";
    if (*share <= 1) {
      details += fmt::format(" · {:.0f}% of memory bandwidth", 100 * *share);
    } else if (is_explained_by_cache(shape, *share)) {
      details += fmt::format(", above memory's {}: the data is cached", bandwidth);
    } else {
      details += fmt::format(", faster than the copy that measured {}", bandwidth);
    }
  }
  return details;
}

void draw_figures(const View& view, Box box, const Result& result) {
  const Canvas& canvas = view.canvas;
  canvas.text(box.cut_left(320), format_time(get_time(result, view.state.metric)), {Face::headline});
  box = box.centred(box.width(), 76);
  box.cut_left(16);
  canvas.text(box.cut_top(box.height() / 2), meaning_of_time(view.state, result),
              {Face::body, theme::muted, Align::left, 0.92F});
  canvas.text(box, details_of(view.state, result));
}

void draw_waiting(const View& view, Box box) {
  draw_spinner(view, box.cut_left(56).centre(), 20, theme::muted);
  box.cut_left(18);
  const Activity& activity = view.state.snapshot->activity;
  view.canvas.text(box, is_visibly_busy(activity) ? describe(activity) : "starting", {Face::title, theme::muted});
}

}  // namespace

void draw_headline(const View& view, Box box) {
  const Canvas& canvas = view.canvas;
  const State& state = view.state;
  Box first_line = box.cut_top(50);
  draw_metric_tabs(view, first_line);
  Box figures = box.cut_top(is_cramped(canvas) ? box.height() : 92);
  if (state.hides_times) {
    canvas.text(figures, "Take a guess.", {Face::headline, theme::muted, Align::left, 0.7F});
    return;
  }
  const Result* result = state.find_selected_result();
  if (result == nullptr) return draw_waiting(view, figures);

  first_line.cut_left(canvas.text(first_line, result->method, {Face::strong, view.get_method_colour(result->method)}) +
                      18);
  const AutoSelection& automatic = state.snapshot->auto_selection;
  const bool by_auto = state.request.selected.method == auto_method && result->method == automatic.config.method &&
                       !automatic.reason.empty();
  canvas.text(first_line, by_auto ? "auto: " + automatic.reason : result->device.name, {Face::small, theme::muted});
  if (const std::string errors = state.get_compile_errors(result->method); !errors.empty() && result->is_ranked()) {
    canvas.text(box, box.height() > 0 ? "This is the last version that compiled. As saved, " + errors : "",
                {Face::small, theme::bad});
  } else if (const MethodDescriptor* method =
                 state.registry->find_method(*state.snapshot->displayed.problem.shape.operation, result->method)) {
    canvas.text(box, box.height() > 0 ? method->description : "", {Face::small, theme::muted});
  }

  if (result->is_ranked()) return draw_figures(view, figures, *result);
  if (result->status == Status::ok) return draw_waiting(view, figures);
  const Colour colour = is_fault(result->status) ? theme::bad : theme::muted;
  figures.cut_left(canvas.text(figures, name_of(result->status), {Face::title, colour}) + 32);
  canvas.paragraph(figures.inset(0, 4), result->reason);
}

}  // namespace gpuworth
