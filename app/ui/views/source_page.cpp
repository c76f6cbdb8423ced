#include <algorithm>

#include "app/ui/views/pages.h"
#include "core/base/embedded.h"

namespace gpuworth {

struct SourceFile {
  std::string name;
  std::string text;
};

struct Pane {
  const Result* result;
  SourceFile file;
  std::string description;
  std::vector<Diagnostic> faults{};
  bool is_generated = false;
};

namespace {

constexpr float gutter = 58;
constexpr float heading_height = 108;
constexpr float scroll_bar_width = 12;
constexpr struct {
  float x = 26;
  float y = 12;
} padding;

size_t columns_in(const Canvas& canvas, Box pane, float size) {
  return static_cast<size_t>((pane.width() - 2 * padding.x - gutter - scroll_bar_width) /
                             canvas.width_of("0", {.face = Face::code, .size = size}));
}

const MethodDescriptor* find_result_method(const State& state, const Result& result) {
  return state.registry->find_method(*state.snapshot->displayed.problem.shape.operation, result.method);
}

/// Empty for a method whose source is not in the program.
SourceFile get_source_file(const MethodDescriptor& method, const Result& result) {
  if (const PluginFile* file = method.operation->plugin_file) return {file->path, file->source};
  const KernelVariant* variant = method.find_variant(result.kernel_variant);
  const std::string& path = variant != nullptr ? variant->source_path : method.source_path;
  return is_embedded(path) ? SourceFile{path, std::string(embedded_file(path))} : SourceFile{};
}

std::string describe_user_source(const MethodDescriptor& method, const Result& result) {
  const auto& [status, summary, diagnostics] = result.race_check;
  if (status == RaceCheckStatus::failed) return "This is wrong: the simulator found undefined behaviour.";
  return status == RaceCheckStatus::skipped ? "Your own kernel, " + summary : std::string(method.description);
}

Pane pane_of(const State& state, size_t row) {
  const Result& result = state.snapshot->displayed.results.at(row);
  const MethodDescriptor* method = find_result_method(state, result);
  if (method == nullptr) return {&result, {}, "This gpuworth does not have its source."};
  const auto& kernels = state.request.kernels;
  const auto kernel = std::ranges::find(kernels, result.method, &UserKernel::id);
  Pane pane = kernel != kernels.end()
                  ? Pane{&result,
                         {kernel->path, kernel->source},
                         describe_user_source(*method, result),
                         result.race_check.diagnostics}
                  : Pane{&result, get_source_file(*method, result), std::string(method->description)};
  if (const std::string errors = state.get_compile_errors(result.method); !errors.empty()) {
    pane.description = result.is_ranked() ? "This does not compile, so the last version that did is still running."
                                          : "This does not compile.";
    pane.faults = parse_diagnostics(errors);
  }
  return pane;
}

std::vector<Pane> panes_of(const State& state) {
  std::vector<Pane> panes;
  const auto row = state.find_selected_row();
  const auto beside = state.beside ? state.snapshot->find_row(*state.beside) : std::nullopt;
  if (beside && beside != row) panes.push_back(pane_of(state, *beside));
  if (row) panes.push_back(pane_of(state, *row));
  const MethodDescriptor* method = panes.size() == 1 ? find_result_method(state, *panes.front().result) : nullptr;
  if (method != nullptr && method->generate_source) {
    const std::string generated = method->generate_source(state.snapshot->displayed.problem.shape.type);
    panes.push_back({panes.front().result, {"generated", generated}, "What it became.", {}, true});
  }
  return panes;
}

/// As many of the methods as fit, the selected one among them.
void draw_method_tabs(const View& view, Box line) {
  Canvas& canvas = view.canvas;
  const auto& rows = view.state.snapshot->rows;
  if (canvas.tab_at_right(line, "Compare", view.state.beside.has_value(), Face::small))
    view.send(action::ToggleBeside{});
  const size_t selected = view.state.find_selected_row().value_or(0);
  const auto width = [&](size_t row) { return canvas.tab_width(to_string(rows[row]), Face::small); };
  size_t first = std::min(selected + 2, rows.size());
  for (float taken = 0; first > 0 && taken + width(first - 1) < line.width(); --first) taken += width(first - 1);
  for (size_t row = first; row < rows.size() && width(row) < line.width(); ++row) {
    if (canvas.tab(line, to_string(rows[row]), row == selected, Face::small)) view.send(action::SelectRow{row});
  }
}

void draw_heading(const View& view, Box box, const Pane& pane) {
  const Canvas& canvas = view.canvas;
  const Result& result = *pane.result;
  Box line = box.cut_top(48);
  if (result.is_ranked() && !pane.is_generated) {
    const std::string time = view.state.hides_times ? "?" : format_time(view.state.get_displayed_time(result));
    line.cut_right(canvas.text(line, time, {Face::title, theme::text, Align::right}) + 14);
    const char* what = std::array{"round trip", "kernel", "first call"}.at(static_cast<size_t>(view.state.metric));
    line.cut_right(canvas.text(line, fmt::format("{}{}", what, result.is_live ? ", live" : ""),
                               {Face::small, theme::muted, Align::right}) +
                   20);
  } else if (result.status != Status::ok && !pane.is_generated && pane.faults.empty()) {
    line.cut_right(canvas.text(line, name_of(result.status),
                               {Face::strong, is_fault(result.status) ? theme::bad : theme::faint, Align::right}) +
                   20);
  }
  line.cut_left(canvas.text(line, result.method, {Face::strong, view.get_method_colour(result.method)}) + 18);
  const std::string name = pane.file.name.substr(pane.file.name.rfind('/') + 1);
  if (canvas.width_of(name, {Face::code}) * 0.85F < line.width())
    canvas.text(line, name, {Face::code, theme::faint, Align::left, 0.85F});
  canvas.paragraph(box.cut_top(44), pane.description, {Face::body});
  canvas.fill(box.cut_top(16).centred(box.width(), 2), theme::highlight);
}

/// What is wrong that has no line: an answer, a crash, a missing kernel.
void draw_trouble(const View& view, Box& box, const Pane& pane, Textures& textures) {
  const Result& result = *pane.result;
  std::string words =
      pane.faults.empty() && (is_fault(result.status) || result.status == Status::timeout) ? result.reason : "";
  for (const Diagnostic& fault : pane.faults) words += fault.line == 0 ? fault.message + " " : "";
  if (words.empty() || pane.is_generated) return;
  const bool has_map = result.mismatch_map && pane.faults.empty();
  Box strip = box.cut_bottom(has_map ? 150 : 84).inset(0, 6);
  if (has_map) {
    draw_mismatch_map(view.canvas, strip.cut_left(240), result.mismatch_map, textures);
    strip.cut_left(24);
  }
  view.canvas.paragraph(strip, words, {Face::body, theme::bad});
}

void draw_row(const Canvas& canvas, Box line, const ListingRow& row, TextStyle style) {
  Box number = line.cut_left(gutter);
  number.cut_right(20);
  if (row.starts_line) canvas.text(number, std::to_string(row.line), {Face::code, theme::faint, Align::right, 0.8F});
  const float pitch = canvas.width_of("0", style);
  for (const auto& [text, token, column] : row.pieces) {
    canvas.text({line.left + pitch * static_cast<float>(column), line.top, line.right, line.bottom}, text,
                {Face::code, get_token_colour(token), Align::left, style.size});
  }
}

}  // namespace

const Listing& SourcePage::listing_of(const Pane& pane, size_t columns) {
  const auto is_its = [&](const Entry& entry) {
    return entry.columns == columns && entry.source == pane.file.text && entry.faults == pane.faults;
  };
  if (const auto found = std::ranges::find_if(recent_, is_its); found != recent_.end()) return found->listing;
  if (recent_.size() == 12) recent_.pop_back();
  return recent_
      .emplace_front(Entry{pane.file.text, pane.faults, columns, make_listing(pane.file.text, columns, pane.faults)})
      .listing;
}

/// The largest type in which the whole kernel shows, if there is one that can still be read.
float SourcePage::type_size_for(const Canvas& canvas, Box pane_box, const Pane& pane) {
  for (const float size : {1.15F, 1.0F, 0.9F, 0.8F}) {
    const Listing& listing = listing_of(pane, columns_in(canvas, pane_box, size));
    const auto rows = static_cast<float>(listing.kernel_end - listing.kernel_row);
    if (rows * canvas.height_of({.face = Face::code, .size = size}) <=
        pane_box.height() - heading_height - 2 * padding.y)
      return size;
  }
  return 0.9F;
}

std::pair<int, int> SourcePage::draw_pane(const View& view, Box box, const Pane& pane, const Pane* other, float size) {
  const size_t columns = columns_in(view.canvas, box, size);
  const bool is_compared = other != nullptr && other->result != pane.result;
  // A copy, since the cache may drop it for the next.
  const Listing other_listing = is_compared ? listing_of(*other, columns) : Listing{};
  const Listing& listing = listing_of(pane, columns);
  const std::vector<bool> differs = is_compared ? find_differing_rows(listing, other_listing) : std::vector<bool>();
  const Canvas& canvas = view.canvas;
  canvas.fill(box, theme::panel, panel_radius);
  box = box.inset(padding.x, padding.y);
  draw_heading(view, box.cut_top(heading_height), pane);
  draw_trouble(view, box, pane, textures_);

  const TextStyle style{.face = Face::code, .size = size};
  const float height = canvas.height_of(style);
  Box bar = box.cut_right(scroll_bar_width).inset(3, 0);

  const int rows = static_cast<int>(listing.rows.size());
  const int visible = static_cast<int>(box.height() / height);
  // What the user wrote, or the library made, is shown from its top if it fits.
  const bool wants_top = pane.is_generated || is_user_method_id(pane.result->method);
  const size_t opening_row =
      is_compared && pane.faults.empty() ? find_opening_row(listing, differs, visible) : listing.kernel_row;
  const int start = std::min(static_cast<int>(opening_row), wants_top ? std::max(0, rows - visible) : rows);
  const int last_start = std::max(start, rows - visible);
  const int first = std::clamp(start + view.state.scroll, 0, last_start);
  for (int index = first; index < std::min(rows, first + visible); ++index) {
    const ListingRow& row = listing.rows[index];
    const Box line = box.cut_top(height);
    if (is_compared && differs[index]) {
      const Colour colour = view.get_method_colour(pane.result->method);
      canvas.fill({line.left + gutter - 12, line.top, line.right, line.bottom},
                  theme::blend(theme::panel, colour, 0.09F));
      canvas.fill({line.left + gutter - 12, line.top, line.left + gutter - 8, line.bottom}, colour);
    }
    if (std::ranges::count(pane.faults, row.line, &Diagnostic::line) > 0)
      canvas.fill(line, theme::blend(theme::panel, theme::bad, 0.16F));
    draw_row(canvas, line, row, style);
  }
  if (last_start > 0) {
    const float per_row = bar.height() / static_cast<float>(last_start + visible);
    bar.cut_top(per_row * static_cast<float>(first));
    canvas.fill(bar.cut_top(per_row * static_cast<float>(visible)), theme::control, 3);
  }
  return {-start, last_start - start};
}

void SourcePage::draw(const View& view, Box box) {
  const std::vector<Pane> panes = panes_of(view.state);
  if (panes.empty()) return draw_notice(view, box, "Looking for devices…");
  if (view.state.find_current_scene() == nullptr && view.state.shows_controls) {
    draw_method_tabs(view, box.cut_top(44));
    box.cut_top(10);
  }
  const float width = panes.size() == 1 ? box.width() : (box.width() - panel_gap) / 2;
  float size = 2;
  for (const Pane& pane : panes)
    size = std::min(size, type_size_for(view.canvas, box.centred(width, box.height()), pane));
  std::pair reach(0, 0);
  for (size_t i = 0; i < panes.size(); ++i) {
    const auto [up, down] = draw_pane(view, i == 0 ? box.cut_left(width) : box.cut_right(width), panes[i],
                                      panes.size() == 1 ? nullptr : &panes[1 - i], size);
    reach = {std::min(reach.first, up), std::max(reach.second, down)};
  }
  const int wheel = view.state.overlay == Overlay::none ? static_cast<int>(-3 * ImGui::GetIO().MouseWheel) : 0;
  const int by = std::clamp(view.state.scroll + wheel, reach.first, reach.second) - view.state.scroll;
  if (by != 0) view.send(action::Scroll{by});
}

}  // namespace gpuworth
