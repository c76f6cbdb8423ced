#include "app/session/state.h"

#include "app/session/explain_text.h"
#include "app/session/scene_source.h"
#include "core/results/comparison.h"

namespace gpuworth {
namespace {

constexpr Seconds toast_duration{4};
constexpr Seconds error_toast_duration{8};

}  // namespace

const Result* State::find_selected_result() const {
  const auto row = find_selected_row();
  return row ? &snapshot->displayed.results.at(*row) : nullptr;
}

std::string State::get_compile_errors(const std::string& method) const {
  if (const auto errors = snapshot->compile_errors.find(method); errors != snapshot->compile_errors.end())
    return errors->second;
  const OperationDescriptor* operation = snapshot->displayed.problem.shape.operation;
  const bool is_plugin_method = operation != nullptr && operation->plugin_file != nullptr && !is_user_method_id(method);
  return is_plugin_method ? operation->plugin_file->compile_errors : "";
}

const LiveFrame* State::find_displayed_frame() const {
  const auto row = find_selected_row();
  const LiveFrame* frame = snapshot->live_frame.get();
  if (request.page != Page::live || !row || frame == nullptr) return nullptr;
  return frame->row == snapshot->rows[*row] && snapshot->displayed.results[*row].is_ranked() ? frame : nullptr;
}

const Scene* State::find_current_scene() const {
  if (!presentation) return nullptr;
  const Scene& scene = presentation->scenes.at(scene_index);
  const bool is_unchanged = scene.problem == request.problem && scene.methods == request.methods &&
                            scene.page == request.page && !request.shows_all_methods;
  return is_unchanged ? &scene : nullptr;
}

Milliseconds State::get_displayed_time(const Result& result) const {
  const bool shares_upload = request.page == Page::sweep && metric == Metric::round_trip;
  return shares_upload ? estimate_amortized_time(result, operations_per_upload) : get_time(result, metric);
}

void State::show_toast(std::string text, bool is_error) {
  toast = {std::move(text), is_error, now + (is_error ? error_toast_duration : toast_duration)};
}

Scene make_scene(const State& state) {
  const MeasurementRequest& request = state.request;
  const Scene* current = state.find_current_scene();
  Scene scene = current != nullptr ? *current : Scene{};
  const Shape& shape = state.snapshot->displayed.problem.shape;
  scene.problem = request.problem;
  if (scene.problem.files.empty())
    scene.problem = {shape.operation, {},          shape.operation->get_size(shape),
                     shape.type,      shape.batch, request.problem.seed};
  if (is_pixel(shape.type)) scene.problem.type.reset();
  scene.page = request.page;
  const bool is_sweep = request.page == Page::sweep;
  scene.methods = is_sweep ? select_sweep_rows(request, *state.registry) : state.snapshot->rows;
  const auto row = state.find_selected_row();
  if (row && !is_sweep && request.selected.method != auto_method) scene.selected = state.snapshot->rows[*row];
  scene.beside = request.page == Page::source || request.page == Page::explain ? state.beside : std::nullopt;
  scene.metric = state.metric;
  scene.operations_per_upload = is_sweep && state.metric == Metric::round_trip ? state.operations_per_upload : 1;
  scene.is_a_guess = state.hides_times;
  // Its text was about the methods that it had.
  if (current != nullptr && scene.methods != current->methods) scene.caption = scene.note = "";
  return scene;
}

std::string format_window_title(const State& state) {
  const Snapshot& snapshot = *state.snapshot;
  const Result* result = state.find_selected_result();
  if (state.is_blank) return "gpuworth: blank";
  if (state.shows_slide()) {
    const size_t bullet_count = state.presentation->scenes.at(state.scene_index).slide.bullets.size();
    return fmt::format(
        "gpuworth: scene {}, slide{}", state.scene_index + 1,
        bullet_count > 0 ? fmt::format(", bullet {} of {}", state.visible_bullet_count, bullet_count) : "");
  }
  if (const SceneSource source = find_current_source(state); source.is_pending || !source.error.empty())
    return fmt::format("gpuworth: scene {}: {}", state.scene_index + 1, source.is_pending ? "measuring" : "failed");
  if (state.request.page == Page::explain) return "gpuworth: explain: " + format_explain_status(state.explain);
  if (result == nullptr) return "gpuworth";
  std::string title = "gpuworth: ";
  if (state.find_current_scene() != nullptr) title += fmt::format("scene {}, ", state.scene_index + 1);
  if (state.is_replay && !state.main_recording) title += "replay, ";
  title += format_problem_title(snapshot.displayed.problem.shape);
  if (state.request.page == Page::sweep) {
    const auto& sweep = snapshot.sweep;
    return fmt::format(
        "{}, sweep: {}", title,
        sweep && sweep->is_complete ? "complete" : format_count(sweep ? sweep->points.size() : 0, "size"));
  }
  if (state.request.page != Page::race) title += fmt::format(", {}", name_of(state.request.page));
  if (state.hides_times) return title + ": hidden";
  return fmt::format("{}, {}: {}{}", title, result->method, result->is_pending() ? "working" : name_of(result->status),
                     !state.get_compile_errors(result->method).empty() ? ", but as saved it does not compile" : "");
}

}  // namespace gpuworth
