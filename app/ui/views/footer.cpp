#include "app/presentation/caption.h"
#include "app/ui/views/views.h"
#include "core/results/verdict_text.h"

namespace gpuworth {
namespace {

/// From top to bottom, in decreasing font size. Any may be empty.
struct FooterText {
  std::string title{};
  std::string note{};
  std::string qualifications{};
};

constexpr const char* open_question = "Is the GPU worth it?";

/// The results that verdicts and captions on this page are about. May be null.
const ResultSet* find_quotable_results(const Snapshot& snapshot, Page page) {
  if (page != Page::sweep) return &snapshot.isolated;
  return snapshot.sweep ? snapshot.sweep->find_requested_point() : nullptr;
}

VerdictText format_race_verdict(const Snapshot& snapshot) {
  const Verdict displayed = decide_verdict(snapshot.displayed);
  if (!displayed.comparison) return format_verdict(displayed);
  const Verdict isolated = decide_verdict(snapshot.isolated);
  if (!isolated.comparison)
    return {.headline = open_question,
            .qualifications = "The fastest methods are about to be timed back to back, with drawing paused."};
  VerdictText text = format_verdict(isolated);
  if (displayed.comparison->gpu->is_live) {
    text.qualifications +=
        fmt::format(" With drawing paused: {} against {}.", format_time(isolated.comparison->gpu_time),
                    format_time(isolated.comparison->cpu_time));
  }
  return text;
}

/// A verdict is always about single round trips, and says so when the chart is not.
VerdictText format_page_verdict(const State& state) {
  const Snapshot& snapshot = *state.snapshot;
  const ResultSet* results = find_quotable_results(snapshot, state.request.page);
  if (results == nullptr) return {};
  const bool is_sweep = state.request.page == Page::sweep;
  VerdictText text = is_sweep ? format_verdict(decide_verdict(*snapshot.sweep)) : format_race_verdict(snapshot);
  const bool matches_chart = state.metric == Metric::round_trip && (!is_sweep || state.operations_per_upload == 1);
  if (matches_chart || !compare_devices(*results)) return text;
  const char* prefix = state.metric == Metric::round_trip ? "With one per upload, " : "Over a warm round trip, ";
  if (text.headline.empty()) return text;
  text.headline.front() = static_cast<char>(std::tolower(text.headline.front()));
  text.headline.insert(0, prefix);
  return text;
}

/// Fields use the time that the scene names, whatever key has been pressed since.
std::string fill_scene_text(const State& state, const Scene& scene, const std::string& pattern) {
  const ResultSet* results = find_quotable_results(*state.snapshot, scene.page);
  const bool shows_times = results != nullptr && !state.hides_times && state.snapshot->shows_problem(scene.problem);
  bool is_estimate = false;
  const std::string text = fill_caption(pattern, shows_times ? *results : ResultSet{}, [&](const Result& result) {
    is_estimate = scene.operations_per_upload > 1;
    return scene.metric == Metric::round_trip ? estimate_amortized_time(result, scene.operations_per_upload)
                                              : get_time(result, scene.metric);
  });
  return is_estimate && !text.empty() ? text + " (An estimate.)" : text;
}

/// Whether the verdict goes under a caption, for lack of a note.
bool has_captioned_verdict(const State& state) {
  const Scene* scene = state.find_current_scene();
  return scene != nullptr && !scene->caption.empty() && scene->note.empty() && scene->page != Page::explain;
}

FooterText format_footer_text(const State& state) {
  const Scene* scene = state.find_current_scene();
  const bool shows_verdict =
      state.request.page != Page::explain && !state.hides_times && state.snapshot->shows_problem(state.request.problem);
  const VerdictText verdict =
      shows_verdict ? format_page_verdict(state) : VerdictText{.headline = state.hides_times ? open_question : ""};
  if (scene == nullptr) return {verdict.headline, "", verdict.qualifications};
  const std::string caption = fill_scene_text(state, *scene, scene->caption);
  const std::string note = state.hides_times ? "" : fill_scene_text(state, *scene, scene->note);
  if (caption.empty() && note.empty()) return {verdict.headline, "", verdict.qualifications};
  if (caption.empty()) return {note};
  if (!note.empty() || !shows_verdict) return {caption, note};
  return {caption, verdict.headline, has_captioned_verdict(state) ? verdict.qualifications : ""};
}

void draw_toast(const View& view, Box box) {
  const Toast& toast = view.state.toast;
  const float width = view.canvas.width_of(toast.text) + 64;
  const Box card = box.centred(std::min(width, box.width()), width > box.width() ? 84 : 64);
  view.canvas.fill(card, theme::control, 12);
  if (toast.is_error) view.canvas.outline(card, theme::bad, 12);
  view.canvas.paragraph(card.inset(30, 6), toast.text, {.align = Align::centre});
}

}  // namespace

float get_footer_height(const View& view) {
  if (has_captioned_verdict(view.state) && !is_cramped(view.canvas)) return 160;
  if (view.state.request.page == Page::sweep) return 128;
  const Scene* scene = view.state.find_current_scene();
  return (scene != nullptr && !scene->caption.empty()) || is_cramped(view.canvas) ? 104 : 120;
}

void draw_slide_toast(const View& view) {
  if (view.state.now < view.state.toast.end_time) draw_toast(view, view.canvas.whole().inset(32, 0).cut_bottom(104));
}

void draw_floating_footer(const View& view, Box& box) {
  const Canvas& canvas = view.canvas;
  if (view.state.now < view.state.toast.end_time) return draw_toast(view, box.cut_bottom(94));
  if (view.state.find_current_scene() == nullptr) return;
  const FooterText text = format_footer_text(view.state);
  const std::string& large = text.title;
  const std::string& small = text.note.empty() ? text.qualifications : text.note;
  if (large.empty()) return;
  const float text_width = std::max(canvas.width_of(large, {Face::title}), canvas.width_of(small));
  Box card = box.cut_bottom(small.empty() ? 72.0F : text_width + 80 > box.width() ? 136.0F : 114.0F);
  box.cut_bottom(10);
  card = card.centred(std::min(card.width(), text_width + 80), card.height());
  canvas.fill(card, theme::translucent_panel, panel_radius);
  card = card.inset(30, 10);
  canvas.paragraph(card.cut_top(52), large, {Face::title, theme::text, Align::centre});
  canvas.paragraph(card, small, {Face::body, theme::text, Align::centre});
}

void draw_footer(const View& view, Box box) {
  box.cut_top(10);
  if (view.state.now < view.state.toast.end_time) return draw_toast(view, box);
  auto [title, note, qualifications] = format_footer_text(view.state);
  if (!note.empty() && is_cramped(view.canvas)) qualifications.clear();
  // A caption stays in position when its verdict is revealed.
  const bool has_only_title = note.empty() && qualifications.empty() && !has_captioned_verdict(view.state);
  view.canvas.paragraph(has_only_title ? box : box.cut_top(52), title, {Face::title, theme::text, Align::centre});
  if (!note.empty())
    view.canvas.paragraph(qualifications.empty() ? box : box.cut_top(38), note, {.align = Align::centre});
  if (!note.empty()) box = box.centred(std::min(box.width(), 1500.0F), box.height());
  view.canvas.paragraph(box, qualifications, {Face::small, theme::muted, Align::centre});
}

}  // namespace gpuworth
