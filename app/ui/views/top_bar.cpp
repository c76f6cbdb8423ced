#include <algorithm>
#include <cmath>

#include "app/session/size_steps.h"
#include "app/ui/views/views.h"

namespace gpuworth {
namespace {

constexpr std::array<std::pair<Page, const char*>, 6> pages{{{Page::explain, "Explain"},
                                                             {Page::live, "Live"},
                                                             {Page::limits, "Limits"},
                                                             {Page::source, "Source"},
                                                             {Page::sweep, "Sweep"},
                                                             {Page::race, "Race"}}};

constexpr Face tab_face = Face::small;

void draw_size_slider(const View& view, Box box) {
  const auto last = static_cast<float>(view.state.request.problem.operation->size_steps.size() - 1);
  const auto step = static_cast<int>(find_size_step(view.state));
  const auto dragged = draw_slider(view.canvas, box, static_cast<float>(step) / last);
  const int requested = dragged ? static_cast<int>(std::round(*dragged * last)) : step;
  if (requested != step) view.send(action::StepSize{requested - step});
}

std::string format_spaced_size(const Shape& shape) {
  std::string label;
  for (const char letter : format_size(shape)) label += letter == 'x' ? " × " : std::string(1, letter);
  return shape.batch > 1 ? label + ", batch " + format_count(shape.batch) : label;
}

std::string format_size_with_bytes(const Shape& shape) {
  return format_spaced_size(shape) + " · " +
         format_bytes(is_pixel(shape.type) ? shape.get_extent_bytes() : count_total_bytes(shape));
}

constexpr float min_size_slider_width = 100;
constexpr float max_size_slider_width = 300;
constexpr float min_size_label_width = 160;
constexpr float full_size_label_width = 380;
constexpr float problem_margin = 16;

/// Empty if there is nothing to select.
std::vector<ElementType> get_selectable_types(const OperationDescriptor& operation) {
  if (operation.reads_images() || operation.element_types.size() < 2) return {};
  return {operation.element_types.begin(), operation.element_types.end()};
}

float get_min_problem_width(const Canvas& canvas, const OperationDescriptor& operation) {
  float width = 2 * problem_margin + min_size_slider_width + min_size_label_width;
  for (const ElementType type : get_selectable_types(operation)) width += canvas.tab_width(name_of(type), tab_face);
  return width;
}

/// The slider's width does not depend on the label's, which changes during a drag. The label is shortened instead.
void draw_problem(const View& view, Box box) {
  Canvas& canvas = view.canvas;
  const Shape& shape = view.state.snapshot->displayed.problem.shape;
  for (const ElementType type : get_selectable_types(*shape.operation)) {
    if (canvas.tab(box, name_of(type), shape.type == type, tab_face) && shape.type != type)
      view.send(action::NextType{});
  }
  const auto get_shrunk_width = [&](const std::string& text) { return canvas.width_of(text) * 0.85F + 24; };
  if (box.width() >= min_size_slider_width + get_shrunk_width(format_short_size(shape)) &&
      view.state.request.problem.operation->size_steps.size() > 1) {
    draw_size_slider(view, box.cut_left(std::clamp(box.width() - full_size_label_width, min_size_slider_width,
                                                   max_size_slider_width)));
  }
  std::string label = format_size_with_bytes(shape);
  for (const std::string& shorter : {format_spaced_size(shape), format_short_size(shape)}) {
    if (get_shrunk_width(label) > box.width()) label = shorter;
  }
  const Box cell = box.cut_left(std::min(box.width(), canvas.width_of(label) + 24));
  const Box button = cell.centred(cell.width(), 46);
  const Pointer pointer = canvas.sense(button);
  if (pointer.hovers) canvas.fill(button, theme::highlight, 9);
  canvas.text(button.inset(8, 0), label, {.align = Align::centre});
  if (pointer.clicked) view.send(action::ToggleOverlay{Overlay::size});
}

/// Narrow, so that the size slider still fits.
constexpr std::string_view other_operations_label = "…";

std::string format_cycling_tab_label(const OperationDescriptor& current) { return fmt::format("{} →", current.title); }

/// One tab for all of `operations`: it shows the current one, if that is among them, and selects the next.
void draw_cycling_tab(const View& view, Box& box, Operations operations) {
  const auto current = std::ranges::find(operations, view.state.request.problem.operation);
  const bool is_selected = current != operations.end();
  const size_t next = is_selected ? (current - operations.begin() + 1) % operations.size() : 0;
  const std::string label = is_selected ? format_cycling_tab_label(**current) : std::string(other_operations_label);
  if (view.canvas.tab(box, label, is_selected, tab_face)) view.send(action::SetOperation{operations[next]});
}

/// A tab for each default operation and one for the others; or, where those do not fit, one for all.
void draw_operation_tabs(const View& view, Box& box) {
  Canvas& canvas = view.canvas;
  const Operations operations = view.state.registry->get_operations();
  const OperationDescriptor* current = view.state.request.problem.operation;
  std::vector<const OperationDescriptor*> defaults;
  std::vector<const OperationDescriptor*> others;
  for (const OperationDescriptor* operation : operations)
    (operation->runs_by_default ? defaults : others).push_back(operation);
  float width = 0;
  if (!current->runs_by_default) {
    width = canvas.tab_width(format_cycling_tab_label(*current), tab_face);
  } else if (!others.empty()) {
    width = canvas.tab_width(other_operations_label, tab_face);
  }
  for (const OperationDescriptor* operation : defaults) width += canvas.tab_width(operation->title, tab_face);
  if (width + get_min_problem_width(canvas, *current) > box.width()) return draw_cycling_tab(view, box, operations);
  for (const OperationDescriptor* operation : defaults) {
    if (canvas.tab(box, operation->title, current == operation, tab_face)) view.send(action::SetOperation{operation});
  }
  if (!others.empty()) draw_cycling_tab(view, box, others);
}

}  // namespace

void draw_top_bar(const View& view, Box box) {
  Canvas& canvas = view.canvas;
  const State& state = view.state;
  if (!state.shows_controls) {
    if (!state.snapshot->has_problem()) return;
    const Shape& shape = state.snapshot->displayed.problem.shape;
    box.cut_left(canvas.text(box, shape.operation->title, {Face::title}) + 24);
    const std::string type = shape.operation->reads_images() ? "" : fmt::format("{} · ", name_of(shape.type));
    canvas.text(box, type + format_size_with_bytes(shape), {Face::body, theme::muted});
    return;
  }
  if (box.width() > 1700)
    box.cut_left(canvas.text(box, "gpuworth", {Face::title, theme::text, Align::left, 0.92F}) + 32);
  for (const auto& [page, label] : pages) {
    if (canvas.tab_at_right(box, label, state.request.page == page, tab_face)) view.send(action::SetPage{page});
  }
  draw_operation_tabs(view, box);
  box = box.inset(problem_margin, 0);
  if (state.snapshot->has_problem()) draw_problem(view, box);
}

}  // namespace gpuworth
