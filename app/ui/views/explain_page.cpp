#include "app/ui/views/explain_page.h"

#include <algorithm>
#include <cmath>

#include "app/session/explain_text.h"
#include "core/trace/method_trace.h"
#include "core/trace/request_cost.h"

namespace gpuworth {
namespace {

/// The large figure under a pane's arrays, and its explanation.
struct StepCost {
  std::string figure;
  std::string detail;
  Colour colour;
};

StepCost compute_step_cost(const KernelTrace& trace, const TraceStep& step) {
  if (step.kind == StepKind::barrier) {
    size_t stored_bytes = 0;
    for (const ArrayRange& range : step.group_ranges)
      stored_bytes += trace.arrays[range.array].space == MemorySpace::shared ? range.size : 0;
    return {"Barrier", stored_bytes == 0 ? "" : format_count(stored_bytes, "byte") + " entered shared memory",
            theme::both(0xF2C063, 0x9A5B00)};
  }
  const MemorySpace space = trace.arrays[step.array].space;
  const RequestCost cost = compute_request_cost(space, step.offsets, step.access_bytes);
  if (space == MemorySpace::shared) {
    const size_t conflict_count = cost.bank_conflict_count;
    return {conflict_count == 0 ? "No bank conflict" : format_count(conflict_count, "bank conflict"), "shared memory",
            conflict_count == 0 ? theme::good : theme::bad};
  }
  // A misaligned run of adjacent elements takes one sector more than its size needs.
  const bool is_coalesced = cost.sector_count <= divide_up(cost.used_bytes, sector_bytes) + 1;
  return {format_count(cost.sector_count, "sector"),
          fmt::format("{} moved, {} used", format_count(cost.get_moved_bytes(), "byte"), format_count(cost.used_bytes)),
          is_coalesced ? theme::good : theme::bad};
}

/// The line without its indentation and its comment.
Range find_code_range(std::string_view text) {
  text = text.substr(0, text.find("//"));
  const size_t start = std::min(text.find_first_not_of(' '), text.size());
  return {start, std::max(start, text.find_last_not_of(' ') + 1) - start};
}

/// The font fits the trace's longest line, so that it is the same at every step. A line that is still too long is
/// cut around its expression.
void draw_source_site(const Canvas& canvas, Box box, const KernelTrace& trace, const SourceSite& site, Colour colour) {
  if (site.line == 0) {
    canvas.text(box, "The optimizer merged this access from several lines.", {Face::small, theme::faint});
    return;
  }
  const TextStyle label_style{Face::code, theme::faint, Align::left, 0.85F};
  const std::string label = site.file.empty() ? std::to_string(site.line) : format_source_line(site.file, site.line);
  const float label_width =
      site.file.empty() ? 44 : std::min(canvas.width_of(label, label_style) + 16, box.width() / 2);
  canvas.text(box.cut_left(label_width), label, label_style);
  size_t max_length = 1;
  for (const SourceSite& other : trace.sites) max_length = std::max(max_length, find_code_range(other.text).size);
  const float full_pitch = canvas.width_of("0", {Face::mono});
  const float size = std::clamp(box.width() / (full_pitch * static_cast<float>(max_length + 3)), 0.7F, 1.0F);
  const float pitch = full_pitch * size;
  const size_t column_count = std::max<size_t>(static_cast<size_t>(box.width() / pitch), 4) - 2;

  const Range code = find_code_range(site.text);
  const Range expression = find_expression_range(site);
  const size_t code_end = code.offset + code.size;
  const size_t expression_start = std::clamp(expression.offset, code.offset, code_end);
  const size_t expression_end = std::clamp(expression.offset + expression.size, expression_start, code_end);
  const size_t start = std::min(expression_start, std::max(code.offset + column_count, expression_end) - column_count);
  const size_t end = std::min(code_end, start + column_count);
  const auto draw_piece = [&](const std::string& text, size_t length, bool is_expression) {
    const Box cell = box.cut_left(pitch * static_cast<float>(length));
    if (is_expression && length > 0) canvas.fill(cell.inset(-3, 2), theme::blend(theme::panel, colour, 0.28F), 7);
    canvas.text({cell.left, cell.top, cell.right + pitch, cell.bottom}, text,
                {Face::mono, is_expression ? theme::text : theme::muted, Align::left, size});
  };
  const auto draw_range = [&](size_t from, size_t to, bool is_expression) {
    draw_piece(site.text.substr(from, to - from), to - from, is_expression);
  };
  if (start > code.offset) draw_piece("…", 1, false);
  draw_range(start, expression_start, false);
  draw_range(expression_start, std::min(expression_end, end), true);
  draw_range(std::min(expression_end, end), end, false);
  if (end < code_end) draw_piece("…", 1, false);
}

std::string format_trace_totals(const TraceCounts& counts) {
  std::string text = fmt::format("Whole kernel: {} in {}", format_count(counts.get_sector_count(), "sector"),
                                 format_count(counts.get_request_count(), "request"));
  if (counts.shared_requests > 0) text += ", " + format_count(counts.shared_bank_conflicts, "bank conflict");
  return text;
}

void draw_trace_step(const View& view, Box box, const KernelTrace& trace) {
  const Canvas& canvas = view.canvas;
  const ExplainState& explain = view.state.explain;
  const size_t requested_step = explain.get_step(view.state.now);
  const size_t step_index = std::min(requested_step, trace.steps.size() - 1);
  const TraceStep& step = trace.steps[step_index];
  const bool is_finished = requested_step > step_index;
  const bool hides_counts = view.state.hides_times;
  const StepCost cost = hides_counts ? StepCost{"?", "", theme::muted} : compute_step_cost(trace, step);
  const TraceCursor cursor{trace, step_index, is_finished ? 0 : explain.get_step_phase(view.state.now), cost.colour};

  const bool is_tall = box.height() > 480;
  draw_source_site(canvas, box.cut_top(is_tall ? 46 : 38), trace, trace.sites[step.site], cost.colour);
  if (box.height() > 300) {
    canvas.text(box.cut_top(is_tall ? 40 : 32),
                (is_finished ? "Last step. " : "") + format_step_description(trace, step),
                {is_tall ? Face::body : Face::small});
  }
  canvas.text(box.cut_bottom(30), hides_counts ? "" : format_trace_totals(trace.counts), {Face::small, theme::muted});
  Box figure_line = box.cut_bottom(is_tall ? 66 : 44);
  figure_line.cut_left(
      canvas.text(figure_line, cost.figure, {Face::headline, cost.colour, Align::left, is_tall ? 0.62F : 0.44F}) + 20);
  canvas.text(figure_line, cost.detail, {is_tall ? Face::body : Face::small, theme::text, Align::right});
  if (is_tall) {
    const Box detail = box.cut_bottom(40).inset(0, 4);
    if (!hides_counts) draw_request_detail(canvas, detail, cursor);
  }
  draw_trace_arrays(canvas, box.inset(0, 4), cursor);
}

void draw_explain_pane(const View& view, Box box, const ExplainPane& pane) {
  const Canvas& canvas = view.canvas;
  canvas.fill(box, theme::panel, panel_radius);
  box = box.inset(26, 12);
  Box heading = box.cut_top(40);
  if (pane.trace && pane.trace->method != pane.method) {
    const std::string label = "OpenCL counterpart: " + pane.trace->method;
    heading.cut_right(canvas.text({heading.left + heading.width() * 0.4F, heading.top, heading.right, heading.bottom},
                                  label, {Face::small, theme::muted, Align::right}) +
                      16);
  }
  canvas.text(heading, pane.method, {Face::strong, view.get_method_colour(pane.method)});
  if (pane.is_pending()) {
    draw_spinner(view, {box.centre().x, box.centre().y - 40}, 22, theme::muted);
    canvas.text(box.centred(box.width(), 40), "Tracing…", {Face::body, theme::muted, Align::centre});
  } else if (!pane.trace || pane.trace->kernel.steps.empty()) {
    std::string message = pane.trace ? "Its first warp makes no memory access." : pane.error;
    std::ranges::replace(message, '\n', ' ');
    canvas.paragraph(box.inset(40, 0), message, {Face::body, theme::text, Align::centre});
  } else {
    draw_trace_step(view, box, pane.trace->kernel);
  }
}

/// As many of the traceable methods as fit, including the right pane's.
void draw_explain_tabs(const View& view, Box line) {
  Canvas& canvas = view.canvas;
  const State& state = view.state;
  if (canvas.tab_at_right(line, "Pin left", state.beside.has_value(), Face::small))
    view.send(action::TogglePinnedMethod{});
  const OperationDescriptor& operation = *state.snapshot->displayed.problem.shape.operation;
  std::vector<std::string> ids;
  for (const MethodDescriptor* method : state.registry->get_methods(operation)) {
    if (find_traceable_method(*state.registry, operation, method->id) == method) ids.push_back(method->id);
  }
  const auto is_shown = [&](const std::string& id) {
    return std::ranges::any_of(state.explain.panes, [&](const ExplainPane& pane) {
      return (pane.trace ? pane.trace->method : pane.method) == id;
    });
  };
  const auto get_label = [&](size_t index) {
    return is_user_method_id(ids[index]) ? ids[index] : ids[index].substr(ids[index].find('/') + 1);
  };
  const auto get_width = [&](size_t index) { return canvas.tab_width(get_label(index), Face::small); };
  const size_t selected = std::ranges::find(ids, state.explain.panes.back().method) - ids.begin();
  size_t first = selected == ids.size() ? 0 : std::min(selected + 2, ids.size());
  for (float width = 0; first > 0 && width + get_width(first - 1) < line.width(); --first)
    width += get_width(first - 1);
  for (size_t index = first; index < ids.size() && get_width(index) < line.width(); ++index) {
    if (canvas.tab(line, get_label(index), is_shown(ids[index]), Face::small))
      view.send(action::ExplainMethod{ids[index]});
  }
}

enum class PlaybackIcon { previous, play, pause, next };

bool draw_playback_button(Canvas& canvas, Box box, PlaybackIcon icon) {
  const Pointer pointer = canvas.sense(box);
  if (pointer.hovers) canvas.fill(box.inset(2, 4), theme::highlight, 9);
  const auto [x, y] = box.centre();
  const Colour colour = icon == PlaybackIcon::play || icon == PlaybackIcon::pause ? theme::text : theme::muted;
  const auto draw_bar = [&](float left, float width) { canvas.fill({left, y - 11, left + width, y + 11}, colour); };
  if (icon == PlaybackIcon::pause) {
    draw_bar(x - 9, 6);
    draw_bar(x + 3, 6);
  } else if (icon == PlaybackIcon::previous) {
    canvas.polygon(std::array{ImVec2(x + 9, y - 11), ImVec2(x + 9, y + 11), ImVec2(x - 8, y)}, colour);
    draw_bar(x - 12, 4);
  } else {
    canvas.polygon(std::array{ImVec2(x - 9, y - 11), ImVec2(x + 9, y), ImVec2(x - 9, y + 11)}, colour);
    if (icon == PlaybackIcon::next) draw_bar(x + 8, 4);
  }
  return pointer.clicked;
}

void draw_playback_controls(const View& view, Box line) {
  Canvas& canvas = view.canvas;
  const ExplainState& explain = view.state.explain;
  const MethodTrace* longest = nullptr;
  for (const ExplainPane& pane : explain.panes) {
    if (pane.trace && (longest == nullptr || pane.trace->kernel.total_step_count > longest->kernel.total_step_count))
      longest = pane.trace.get();
  }
  if (longest == nullptr) return;
  if (view.state.shows_controls) {
    if (draw_playback_button(canvas, line.cut_left(50), PlaybackIcon::previous)) view.send(action::StepTrace{-1});
    if (draw_playback_button(canvas, line.cut_left(50), explain.is_playing ? PlaybackIcon::pause : PlaybackIcon::play))
      view.send(action::TogglePlayback{});
    if (draw_playback_button(canvas, line.cut_left(50), PlaybackIcon::next)) view.send(action::StepTrace{1});
  }

  const size_t step = explain.get_step(view.state.now);
  const size_t step_count = explain.get_step_count();
  const char* qualifier = longest->kernel.total_step_count > step_count ? "the first " : "";
  const auto format_position = [&](size_t number) {
    return fmt::format("step {} of {}{}", number, qualifier, step_count);
  };
  line.cut_left(12);
  canvas.text(line.cut_left(canvas.width_of(format_position(888), {Face::small}) + 12), format_position(step + 1),
              {Face::small, theme::muted});
  const std::string origin = "first warp of " + format_problem_title(longest->shape) + ", traced by Oclgrind";
  line.cut_right(canvas.text({line.left + 160, line.top, line.right, line.bottom}, origin,
                             {Face::small, theme::muted, Align::right}) +
                 16);
  if (!view.state.shows_controls) return;
  const auto last_step = static_cast<float>(std::max<size_t>(step_count - 1, 1));
  if (const auto dragged = draw_slider(canvas, line, static_cast<float>(step) / last_step))
    view.send(action::SeekTrace{static_cast<size_t>(std::lround(*dragged * last_step))});
}

}  // namespace

void draw_explain_page(const View& view, Box box) {
  const std::vector<ExplainPane>& panes = view.state.explain.panes;
  if (panes.empty()) return draw_notice(view, box, "Loading…");
  const bool is_short = is_cramped(view.canvas);
  if (view.state.find_current_scene() == nullptr && view.state.shows_controls)
    draw_explain_tabs(view, box.cut_top(is_short ? 40 : 44));
  const bool has_hazard = std::ranges::any_of(
      panes, [](const ExplainPane& pane) { return pane.trace && !pane.trace->kernel.hazards.empty(); });
  view.canvas.text(box.cut_top(is_short ? 48 : 64).inset(4, 0),
                   view.state.hides_times ? "Which kernel moves more sectors?" : format_explain_headline(panes),
                   {Face::title, has_hazard && !view.state.hides_times ? theme::bad : theme::text});
  draw_playback_controls(view, box.cut_bottom(is_short ? 44 : 56));
  const float width = panes.size() == 1 ? box.width() : (box.width() - panel_gap) / 2;
  for (size_t index = 0; index < panes.size(); ++index)
    draw_explain_pane(view, index == 0 ? box.cut_left(width) : box.cut_right(width), panes[index]);
}

}  // namespace gpuworth
