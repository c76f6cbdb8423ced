#include "app/session/replay_session.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "app/session/actions.h"
#include "app/session/scene_source.h"
#include "core/base/embedded.h"
#include "core/operations/problem_shape.h"
#include "core/results/report_file.h"

namespace gpuworth {
namespace {

constexpr double replayed_samples_per_second = 60;
constexpr size_t samples_per_time_slice = 60;

std::vector<const Result*> find_results_with_timelines(const ResultSet& result_set) {
  std::vector<const Result*> results;
  for (const Result& result : result_set.results) {
    if (result.is_ranked() && !result.timeline.empty()) results.push_back(&result);
  }
  return results;
}

/// Files are known by their names: the machine that replays need not have them.
bool matches_problem(const ProblemInfo& recorded, const Problem& problem) {
  const Shape& shape = recorded.shape;
  if (shape.operation != problem.operation || problem.type.value_or(shape.type) != shape.type) return false;
  const OperationDescriptor& operation = *problem.operation;
  if (!problem.files.empty()) {
    const auto get_name = [](const std::string& file) { return std::filesystem::path(file).filename(); };
    return !recorded.input_names.empty() && get_name(problem.files.front()) == recorded.input_names.front() &&
           get_name(problem.files.back()) == recorded.input_names.back();
  }
  const Shape expected = make_shape(operation, problem.size.value_or(operation.default_size));
  return operation.get_size(expected) == operation.get_size(shape) && problem.batch == shape.batch &&
         (problem.type || operation.reads_images() || shape.type == expected.type);
}

bool has_method(const ResultSet& result_set, const std::string& method) {
  return std::ranges::contains(result_set.results, method, &Result::method);
}

}  // namespace

Report read_replay(const std::string& path, const BackendRegistry& registry) {
  if (path != builtin_replay_name) return read_report(path, registry);
  Report report = report_from_json(path, embedded_file("assets/results/h100-talk.json"), registry);
  report.presentation_text = embedded_file("assets/talks/stock.toml");  // Its text can change without measuring again.
  return report;
}

std::shared_ptr<const Report> make_recording(Report report) {
  for (const Sweep& sweep : report.sweeps) report.result_sets.push_back(*sweep.find_requested_point());
  return std::make_shared<const Report>(std::move(report));
}

ResultSet filter_result_set(const ResultSet& result_set, const std::vector<MethodConfig>& methods) {
  if (methods.empty()) return result_set;
  ResultSet filtered{result_set.problem, {}};
  for (const MethodConfig& row : methods) {
    if (const Result* result = find_result(result_set, row)) filtered.results.push_back(*result);
  }
  return filtered;
}

Sweep filter_sweep(Sweep sweep, const std::vector<MethodConfig>& methods) {
  for (ResultSet& point : sweep.points) point = filter_result_set(point, methods);
  return sweep;
}

const Sweep* find_recorded_sweep(const Report& recording, size_t set_index) {
  const size_t first_swept_index = recording.result_sets.size() - recording.sweeps.size();
  if (set_index >= first_swept_index) return &recording.sweeps[set_index - first_swept_index];
  const auto sweep =
      std::ranges::find(recording.sweeps, recording.result_sets[set_index].problem.shape, &Sweep::requested_shape);
  return sweep == recording.sweeps.end() ? nullptr : &*sweep;
}

std::optional<size_t> find_recorded_set(const Report& recording, const Scene& scene) {
  const bool needs_sweep = scene.page == Page::sweep;
  const size_t first_swept_index = recording.result_sets.size() - recording.sweeps.size();
  std::optional<size_t> best_index;
  std::pair<bool, ptrdiff_t> best_score;
  for (size_t index = needs_sweep ? first_swept_index : 0; index < recording.result_sets.size(); ++index) {
    const ResultSet& result_set = recording.result_sets[index];
    if (!matches_problem(result_set.problem, scene.problem)) continue;
    const bool is_swept = index >= first_swept_index;
    const auto match_count = std::ranges::count_if(
        scene.methods, [&](const MethodConfig& row) { return find_result(result_set, row) != nullptr; });
    const std::pair score(is_swept == needs_sweep,
                          match_count - (is_swept ? std::ssize(result_set.results) - match_count : 0));
    if (!best_index || score > best_score) std::tie(best_index, best_score) = std::pair(index, score);
  }
  return best_index;
}

void require_recorded_set(const Report& recording, const Scene& scene) {
  if (find_recorded_set(recording, scene)) return;
  const bool needs_sweep = scene.page == Page::sweep;
  std::set<std::string> recorded_titles;
  for (const ResultSet& result_set :
       std::span(recording.result_sets).last(needs_sweep ? recording.sweeps.size() : recording.result_sets.size()))
    recorded_titles.insert(format_problem_title(result_set.problem.shape));
  throw InputError("the recording has no {} of this problem{}{}", needs_sweep ? "sweep" : "race",
                   recorded_titles.empty() ? "" : ", only of ", fmt::join(recorded_titles, "; "));
}

void select_recorded_set(State& state, size_t index) {
  const ResultSet& result_set = state.recording->result_sets.at(index);
  state.recorded_set_index = index;
  state.request.problem = {.operation = result_set.problem.shape.operation};
  state.request.methods.clear();
  state.beside.reset();
  if (!has_method(result_set, state.request.selected.method)) state.request.selected = {std::string(auto_method)};
}

State make_replay_state(const BackendRegistry& registry, const ReplayOptions& options, Report report,
                        std::optional<Presentation> presentation) {
  const std::string name = options.path.value_or("the measurement");
  State state{.registry = &registry,
              .request = {.page = options.page, .kernels = options.kernels},
              .metric = get_default_metric(options.page),
              .is_main_recording_from_file = options.path.has_value(),
              .is_replay = options.path.has_value()};
  if (report.result_sets.empty() && options.page == Page::race) state.request.page = Page::sweep;
  const bool plays_own_talk = !presentation && !report.presentation_text.empty() && !options.method;
  if (plays_own_talk) presentation = parse_presentation(name + ", in its talk", report.presentation_text, registry);
  state.recording = state.main_recording = make_recording(std::move(report));
  const Report& recording = *state.main_recording;
  if (presentation) {
    if (options.scene_index >= presentation->scenes.size())
      throw InputError("a still of {} needs a --scene from 1 to {}", presentation->name, presentation->scenes.size());
    load_presentation_files(*presentation, registry, &recording);
    require_recorded(options.scene_index ? presentation->select_source_scenes(*options.scene_index) : *presentation,
                     recording);
    state.presentation = std::make_shared<const Presentation>(std::move(*presentation));
    dispatch(state, action::GoToScene{options.scene_index.value_or(0)});
    return state;
  }
  if (recording.result_sets.empty()) throw InputError("{} holds no results", name);
  const bool names_method = options.method && options.method != auto_method;
  state.request.selected = {names_method ? *options.method : recording.selected_method};
  // The recorded method is often `auto`'s choice, and one on the host has no trace.
  if (!names_method && options.page == Page::explain &&
      registry.find_backend(recording.selected_method) == &registry.get_host_backend())
    state.request.selected = {std::string(auto_method)};
  const auto result_set = std::ranges::find_if(recording.result_sets, [&](const ResultSet& one) {
    return !names_method || has_method(one, state.request.selected.method);
  });
  if (result_set == recording.result_sets.end())
    throw InputError("{} has no result of {}", name, state.request.selected.method);
  select_recorded_set(state, result_set - recording.result_sets.begin());
  return state;
}

void ReplaySession::update(State& state) {
  if (!state.recording) return;
  const std::tuple key(state.recording, state.recorded_set_index, state.scene_index, state.request.problem,
                       state.request.methods);
  if (std::exchange(loaded_key_, key) != key) load_recorded_set(state);
  state.snapshot = store_.make_snapshot(state.request);
  advance_timeline(state);
  advance_live_frame(state);
  state.snapshot = store_.make_snapshot(state.request);
}

void ReplaySession::load_recorded_set(const State& state) {
  const ResultSet& recorded = state.recording->result_sets.at(state.recorded_set_index);
  frame_simulator_.reset();
  std::vector<MethodConfig> recorded_rows;
  recorded_rows.reserve(recorded.results.size());
  for (const Result& result : recorded.results) recorded_rows.push_back({result.method, result.transfer});
  const Sweep* sweep = find_recorded_sweep(*state.recording, state.recorded_set_index);
  store_.update([&](ResultStore::Contents& contents) {
    contents.open_problem(recorded.problem);
    contents.accepted_request = std::make_shared<const MeasurementRequest>(state.request);
    contents.recorded_rows = recorded_rows;
    for (const MethodConfig& row : state.request.methods.empty() ? recorded_rows : state.request.methods) {
      if (const Result* result = find_result(recorded, row)) contents.get_result(row) = {row, {}, *result, true};
    }
    contents.sweep =
        sweep != nullptr ? std::make_shared<const Sweep>(filter_sweep(*sweep, state.request.methods)) : nullptr;
    contents.sweep_progress = 1;
  });

  // In a replay `auto` is the fastest row, and the timeline starts full.
  const auto snapshot = store_.make_snapshot(state.request);
  const std::vector<Result>& results = snapshot->displayed.results;
  const auto fastest = std::ranges::min_element(results, {}, [&](const Result& result) {
    return result.is_ranked() ? get_time(result, state.metric) : Milliseconds::max();
  });
  const auto timed_results = find_results_with_timelines(snapshot->displayed);
  store_.update([&](ResultStore::Contents& contents) {
    contents.auto_selection = {snapshot->rows.at(fastest - results.begin()), ""};
    for (const Result* result : timed_results) {
      for (const Milliseconds sample : downsample(result->timeline, max_timeline_length / timed_results.size()))
        contents.add_timeline_point({result->method, sample});
    }
  });
}

void ReplaySession::advance_timeline(const State& state) {
  const auto timed_results = find_results_with_timelines(state.snapshot->displayed);
  store_.update([&](ResultStore::Contents& contents) {
    for (size_t& played = played_sample_count_;
         static_cast<double>(played) < state.now.count() * replayed_samples_per_second; ++played) {
      const Result* result = state.request.runs_all_rows && !timed_results.empty()
                                 ? timed_results[played / samples_per_time_slice % timed_results.size()]
                                 : state.find_selected_result();
      if (result == nullptr || result->timeline.empty() || state.is_frozen) continue;
      contents.add_timeline_point({result->method, result->timeline[played % result->timeline.size()]});
    }
  });
}

void ReplaySession::advance_live_frame(const State& state) {
  const Snapshot& snapshot = *state.snapshot;
  const auto row = state.find_selected_row();
  if (state.request.page != Page::live || state.is_frozen || !row || !snapshot.displayed.results[*row].is_ranked())
    return;
  if (!frame_simulator_) frame_simulator_.emplace(*state.registry, snapshot.displayed.problem);
  const auto frame = frame_simulator_->get_frame(
      frame_pool_, snapshot.rows[*row], snapshot.displayed.results[*row].round_trip, state.now, state.display_size);
  store_.update([&](ResultStore::Contents& contents) { contents.live_frame = frame; });
}

}  // namespace gpuworth
