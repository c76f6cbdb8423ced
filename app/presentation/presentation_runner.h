#pragma once

#include "app/presentation/presentation.h"
#include "core/runner/sweep_runner.h"

namespace gpuworth {

/// One sweep, or one result set for all the scenes that have its problem, so that their figures agree.
struct SceneMeasurement {
  Problem problem;
  bool is_sweep = false;
  uint64_t file_fingerprint = 0;
  std::vector<MethodConfig> configs{};           ///< Those that the scenes need.
  std::vector<MethodConfig> measured_configs{};  ///< Those that are finished.
  std::shared_ptr<const ResultSet> result_set{};
  std::shared_ptr<const Sweep> sweep{};  ///< Null until it is complete.
  std::string error{};                   ///< Why it cannot be measured.

  /// Whether it has all of `needed_configs`, or never will.
  [[nodiscard]] bool is_finished(const std::vector<MethodConfig>& needed_configs) const;
};

/// What has been measured so far. Scenes are looked up by content, so it stays valid when the scene file is reloaded.
struct PresentationResults {
  std::map<std::string, bool> runs_on_gpu{};  ///< By method, for the scenes that have a replay file.
  std::vector<SceneMeasurement> measurements{};
  std::optional<size_t> active_index{};  ///< Of the measurement that is running.
  double progress = 0;

  /// May be null.
  [[nodiscard]] const SceneMeasurement* find_measurement(const Problem& problem, bool is_sweep,
                                                         const std::vector<MethodConfig>& configs) const;
  [[nodiscard]] const SceneMeasurement* find_measurement(const Scene& scene) const {
    return find_measurement(scene.problem, scene.page == Page::sweep, scene.methods);
  }
  /// Whether the scene has a replay file, and none of its methods runs on a GPU. Nothing until that is known.
  [[nodiscard]] std::optional<bool> is_replayed(const Scene& scene) const;
};

/// Measures all that a presentation will show, a step at a time.
class PresentationRunner {
 public:
  /// `timeout` is the value of --timeout.
  explicit PresentationRunner(std::optional<Seconds> timeout) : timeout_(timeout) {}

  /// Keeps the earlier results that `scenes` still need, unless their files have changed. Slides and replayed scenes
  /// need none.
  void set_scenes(const std::vector<Scene>& scenes, BenchmarkClient& client);
  /// An index for `run_step`: of the first scene that is unfinished, from `first_scene_index` on and wrapping around.
  [[nodiscard]] std::optional<size_t> find_next_measurement(size_t first_scene_index = 0) const;
  /// A step that is cancelled is left for the next call.
  void run_step(size_t measurement_index, BenchmarkClient& client, const ProgressListener& on_progress);
  /// Gives up on a measurement, until the next `set_scenes`.
  void set_error(size_t measurement_index, std::string error);

  [[nodiscard]] const PresentationResults& get_results() const { return results_; }
  [[nodiscard]] Report make_report(const Machine& machine) const;

 private:
  void update_progress();

  std::optional<Seconds> timeout_;
  PresentationResults results_;
  std::vector<std::optional<SweepRunner>> sweep_runners_;   ///< By measurement.
  std::vector<std::optional<size_t>> measurement_indices_;  ///< By scene.
};

/// Opens the problem of each of the presentation's scenes. Throws `InputError` with those that this machine refuses, by
/// line.
void require_runnable(const Presentation& presentation, BenchmarkClient& client);

}  // namespace gpuworth
