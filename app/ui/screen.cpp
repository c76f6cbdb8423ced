#include "app/ui/screen.h"

#include "app/presentation/caption.h"
#include "app/session/scene_source.h"
#include "app/ui/views/explain_page.h"
#include "core/base/file.h"

namespace gpuworth {
namespace {

constexpr float screen_margin = 32;
constexpr float status_line_height = 44;

/// A bare ImGui window over the whole screen. A later one takes the mouse from an earlier.
void begin_layer(const char* name, ImGuiWindowFlags flags) {
  ImGui::SetNextWindowPos({0, 0});
  ImGui::SetNextWindowSize(ImGui::GetIO().DisplaySize);
  // Either would clip the Live view's output at the edges.
  ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {0, 0});
  ImGui::PushStyleVar(ImGuiStyleVar_WindowBorderSize, 0);
  ImGui::Begin(name, nullptr,
               flags | ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove | ImGuiWindowFlags_NoBackground |
                   ImGuiWindowFlags_NoScrollWithMouse | ImGuiWindowFlags_NoSavedSettings | ImGuiWindowFlags_NoNav);
  ImGui::PopStyleVar(2);
}

/// The Explain view times nothing, so it has no verdict.
bool has_footer(const State& state) {
  const Scene* scene = state.find_current_scene();
  const bool has_caption = scene != nullptr && !(scene->caption.empty() && scene->note.empty());
  return state.request.page != Page::explain || has_caption || state.now < state.toast.end_time;
}

/// A scene that has no results to show yet keeps its place in the talk, under its caption.
void draw_waiting_scene(const View& view, const Scene& scene, const SceneSource& source) {
  const Canvas& canvas = view.canvas;
  Box screen = canvas.whole().inset(screen_margin, 0);
  screen.cut_bottom(status_line_height);
  const std::string caption = fill_caption(scene.caption, {}, {});
  canvas.paragraph(screen.cut_bottom(94).cut_top(52), caption, {Face::title, theme::text, Align::centre});
  Box box = screen.centred(1100, 200);
  if (!source.error.empty()) {
    canvas.text(box.cut_top(80), "This scene could not be measured", {Face::title, theme::muted, Align::centre});
    canvas.paragraph(box, source.error, {Face::body, theme::bad, Align::centre});
  } else if (source.is_pending) {
    canvas.text(box.cut_top(80), "Measuring " + lower_case(scene.problem.operation->title),
                {Face::title, theme::muted, Align::centre});
    draw_progress(canvas, box.cut_top(50).centred(600, 10), view.state.presentation_results->progress);
    canvas.text(box, view.state.snapshot->activity.method, {Face::small, theme::faint, Align::centre});
  }
}

}  // namespace

std::vector<Action> Screen::draw(Canvas& canvas, const State& state) {
  std::vector<Action> actions;
  const View view{canvas, state, actions};
  begin_layer("screen", ImGuiWindowFlags_NoBringToFrontOnFocus);
  if (!state.shows_controls && state.overlay == Overlay::none) ImGui::SetMouseCursor(ImGuiMouseCursor_None);
  const Scene* scene = state.find_current_scene();
  const SceneSource source = find_current_source(state);
  if (state.is_blank) {
    canvas.fill(canvas.whole(), theme::both(0, 0));
  } else if (state.shows_slide()) {
    slide_.draw(view);
    draw_slide_toast(view);
  } else if (scene != nullptr &&
             (source.is_pending || !source.error.empty() || !state.snapshot->shows_problem(scene->problem))) {
    draw_waiting_scene(view, *scene, source);
  } else if (state.request.page == Page::live) {
    draw_live_screen(view);
  } else {
    Box rest = canvas.whole().inset(screen_margin, 0);
    draw_top_bar(view, rest.cut_top(is_cramped(canvas) ? 68 : 88));
    draw_status_line(view, rest.cut_bottom(status_line_height));
    if (has_footer(state)) draw_footer(view, rest.cut_bottom(get_footer_height(view)));
    draw_page(view, rest);
  }
  ImGui::End();

  Canvas above = canvas.unenlarged();
  if (state.overlay != Overlay::none) begin_layer("dialog", 0);
  dialogs_.draw({above, state, actions});
  if (state.overlay != Overlay::none) ImGui::End();
  return actions;
}

void Screen::draw_live_screen(const View& view) {
  live_.draw_output(view);
  Box rest = view.canvas.whole();
  const Box top_bar = rest.cut_top(68);
  const Box status_line = rest.cut_bottom(status_line_height);
  for (const Box bar : {top_bar, status_line}) view.canvas.fill(bar, theme::translucent_panel);
  draw_top_bar(view, top_bar.inset(screen_margin, 0));
  draw_status_line(view, status_line.inset(screen_margin, 0));
  rest = rest.inset(screen_margin, is_cramped(view.canvas) ? 10 : 24);
  draw_floating_footer(view, rest);
  live_.draw_panels(view, rest);
}

void Screen::draw_page(const View& view, Box box) {
  const Page page = view.state.request.page;
  if (page == Page::race) return race_.draw(view, box);
  if (!view.state.snapshot->has_problem()) return draw_notice(view, box, "Loading…");
  if (page == Page::sweep) sweep_.draw(view, box);
  if (page == Page::source) source_.draw(view, box);
  if (page == Page::limits) limits_.draw(view, box);
  if (page == Page::explain) draw_explain_page(view, box);
}

}  // namespace gpuworth
