#include "app/presentation/presentation_runner.h"

#include <algorithm>

#include "core/base/file.h"
#include "core/operations/problem_shape.h"

namespace gpuworth {
namespace {

/// Long enough for the slow baselines that a talk is about.
constexpr Timeouts presentation_timeouts{.cpu = Seconds(5)};
/// In the progress bar, against 1 for a result set.
constexpr double sweep_progress_weight = 3;

bool is_gpu_method(BenchmarkClient& client, const std::string& method) {
  try {
    return client.get_device(method).kind == DeviceKind::gpu;
  } catch (const MethodError&) {
    return false;
  }
}

std::vector<MethodConfig> subtract_configs(std::vector<MethodConfig> configs, const std::vector<MethodConfig>& others) {
  std::erase_if(configs, [&](const MethodConfig& config) { return std::ranges::contains(others, config); });
  return configs;
}

}  // namespace

bool SceneMeasurement::is_finished(const std::vector<MethodConfig>& needed_configs) const {
  return !error.empty() || subtract_configs(needed_configs, measured_configs).empty();
}

const SceneMeasurement* PresentationResults::find_measurement(const Problem& problem, bool is_sweep,
                                                              const std::vector<MethodConfig>& configs) const {
  const auto found = std::ranges::find_if(measurements, [&](const SceneMeasurement& one) {
    return one.problem == problem && one.is_sweep == is_sweep && (!is_sweep || one.configs == configs);
  });
  return found == measurements.end() ? nullptr : &*found;
}

std::optional<bool> PresentationResults::is_replayed(const Scene& scene) const {
  if (!scene.replay) return false;
  for (const MethodConfig& config : scene.methods) {
    const auto known = runs_on_gpu.find(config.method);
    if (known == runs_on_gpu.end()) return std::nullopt;
    if (known->second) return false;
  }
  return true;
}

void PresentationRunner::set_scenes(const std::vector<Scene>& scenes, BenchmarkClient& client) {
  PresentationResults next;
  for (const Scene& scene : scenes) {
    if (!scene.replay) continue;
    for (const MethodConfig& config : scene.methods)
      next.runs_on_gpu[config.method] = is_gpu_method(client, config.method);
  }
  // Probing can be cancelled, so the members change only from here on.
  measurement_indices_.assign(scenes.size(), std::nullopt);
  for (size_t scene_index = 0; scene_index < scenes.size(); ++scene_index) {
    const Scene& scene = scenes[scene_index];
    if (scene.page == Page::slide || next.is_replayed(scene) == true) continue;
    const SceneMeasurement* shared = next.find_measurement(scene);
    if (shared == nullptr)
      shared = &next.measurements.emplace_back(scene.problem, scene.page == Page::sweep, stamp_of(scene.problem.files));
    const size_t index = measurement_indices_[scene_index].emplace(shared - next.measurements.data());
    std::vector<MethodConfig>& configs = next.measurements[index].configs;
    for (const MethodConfig& config : scene.methods) {
      if (!std::ranges::contains(configs, config)) configs.push_back(config);
    }
  }
  std::vector<std::optional<SweepRunner>> sweep_runners(next.measurements.size());
  for (size_t index = 0; index < next.measurements.size(); ++index) {
    SceneMeasurement& one = next.measurements[index];
    const SceneMeasurement* earlier = results_.find_measurement(one.problem, one.is_sweep, one.configs);
    if (earlier == nullptr || earlier->file_fingerprint != one.file_fingerprint) continue;
    one.measured_configs = earlier->measured_configs;
    one.result_set = earlier->result_set;
    one.sweep = earlier->sweep;
    sweep_runners[index] = std::move(sweep_runners_[earlier - results_.measurements.data()]);
  }
  results_ = std::move(next);
  sweep_runners_ = std::move(sweep_runners);
  update_progress();
}

std::optional<size_t> PresentationRunner::find_next_measurement(size_t first_scene_index) const {
  for (size_t offset = 0; offset < measurement_indices_.size(); ++offset) {
    const auto index = measurement_indices_[(first_scene_index + offset) % measurement_indices_.size()];
    if (index && !results_.measurements[*index].is_finished(results_.measurements[*index].configs)) return index;
  }
  return std::nullopt;
}

void PresentationRunner::run_step(size_t measurement_index, BenchmarkClient& client,
                                  const ProgressListener& on_progress) {
  SceneMeasurement& one = results_.measurements.at(measurement_index);
  const std::vector<MethodConfig> missing_configs = subtract_configs(one.configs, one.measured_configs);
  if (one.is_sweep) {
    std::optional<SweepRunner>& stored = sweep_runners_[measurement_index];
    SweepRunner& runner = stored ? *stored : stored.emplace(one.problem, one.configs, make_sweep_options(timeout_));
    runner.measure_next_size(client, on_progress);
    if (!runner.get_sweep().is_complete) return update_progress();
    one.sweep = std::make_shared<const Sweep>(runner.get_sweep());
  } else {
    ResultSet result_set = measure_methods(client, one.problem, missing_configs,
                                           {quick_budget, presentation_timeouts.apply_override(timeout_)}, on_progress);
    client.throw_if_cancelled();
    if (one.result_set)
      result_set.results.insert(result_set.results.begin(), one.result_set->results.begin(),
                                one.result_set->results.end());
    one.result_set = std::make_shared<const ResultSet>(std::move(result_set));
  }
  std::ranges::copy(missing_configs, std::back_inserter(one.measured_configs));
  update_progress();
}

void PresentationRunner::set_error(size_t measurement_index, std::string error) {
  results_.measurements.at(measurement_index).error = std::move(error);
  update_progress();
}

void PresentationRunner::update_progress() {
  double finished_weight = 0;
  double total_weight = 0;
  for (size_t index = 0; index < results_.measurements.size(); ++index) {
    const SceneMeasurement& one = results_.measurements[index];
    const std::optional<SweepRunner>& runner = sweep_runners_[index];
    const double weight = one.is_sweep ? sweep_progress_weight : 1;
    const double partial_progress = runner ? std::min(runner->estimate_progress(), 0.99) : 0;
    finished_weight += weight * (one.is_finished(one.configs) ? 1 : partial_progress);
    total_weight += weight;
  }
  results_.progress = total_weight > 0 ? finished_weight / total_weight : 1;
}

Report PresentationRunner::make_report(const Machine& machine) const {
  Report report{.machine = machine, .result_sets = {}};
  for (const SceneMeasurement& one : results_.measurements) {
    if (one.result_set) report.result_sets.push_back(*one.result_set);
    if (one.sweep) report.sweeps.push_back(*one.sweep);
  }
  return report;
}

void require_runnable(const Presentation& presentation, BenchmarkClient& client) {
  presentation.check_each_scene([&](const Scene& scene) {
    if (scene.page == Page::slide) return;
    if (scene.problem.files.empty()) {
      get_generated_shape(scene.problem);
    } else {
      client.describe_problem(scene.problem);
    }
  });
}

}  // namespace gpuworth
