#pragma once

#include <string>
#include <vector>

#include "core/backend/method_descriptor.h"
#include "core/base/error.h"
#include "core/problem/preview.h"
#include "core/results/statistics.h"
#include "core/trace/race_check.h"

/// Results are plain data. Tables, files and charts are made from them.
namespace gpuworth {

/// A result with fewer samples is flagged.
constexpr size_t min_reliable_sample_count = 10;

/// A problem once its inputs are open.
struct ProblemInfo {
  Shape shape;
  std::vector<std::string> input_names;
  std::vector<std::string> warnings;
  std::vector<SharedPreview> input_previews;
};

/// One method on one problem. Times are medians.
struct Result {
  std::string method;
  MethodRole role = MethodRole::step;
  DeviceInfo device{};
  Transfer transfer = Transfer::automatic;
  Status status = Status::ok;
  std::string reason{};        ///< Why the status is not `ok`.
  std::string verification{};  ///< What was compared, when it is.
  std::string kernel_variant{};
  double error = 0;

  Milliseconds first_call{};
  Milliseconds setup{};
  Milliseconds round_trip{};
  std::optional<Milliseconds> pageable_round_trip{};
  std::optional<Milliseconds> staged_round_trip{};
  PhaseTimes phases{};
  double relative_iqr = 0;  ///< Of the round trips.
  size_t sample_count = 0;
  bool uses_device_clock = false;
  bool has_cold_caches = false;
  size_t peak_memory = 0;
  PeakRates peak_rates{};
  bool is_live = false;  ///< Timed while a window was drawing.

  std::vector<Milliseconds> timeline{};
  SharedPreview output_preview{};
  SharedPreview mismatch_map{};
  RaceCheck race_check{};
  size_t operation_count = 1;  ///< The kernel runs, on one upload and download, that each time covers.

  [[nodiscard]] bool is_ranked() const { return status == Status::ok && sample_count > 0; }
  [[nodiscard]] bool is_pending() const { return status == Status::ok && sample_count == 0; }
  [[nodiscard]] bool has_few_samples() const { return sample_count < min_reliable_sample_count; }
};

enum class Metric { round_trip, kernel, first_call };
constexpr auto names_of(Metric /*tag*/) { return name_list("round-trip", "kernel", "first-call"); }
Milliseconds get_time(const Result& result, Metric metric);

/// Some methods' results on one problem.
struct ResultSet {
  ProblemInfo problem;
  std::vector<Result> results;
};

/// Its rows. One names its transfer mode only if its method has another row.
std::vector<MethodConfig> get_method_configs(const ResultSet& result_set);
/// The result in the config's transfer mode or, for `automatic`, the fastest; a fault in any comes first. May be null.
const Result* find_result(const ResultSet& result_set, const MethodConfig& config);
/// What speed-ups are relative to: the baseline method if it is ranked, and otherwise the slowest. May be null.
const Result* find_baseline(const std::vector<Result>& results, Metric metric = Metric::round_trip);

/// The fastest GPU and CPU methods, measured on a sweep's requested size with several operations per upload.
struct BreakEvenProbe {
  size_t operation_count = 0;
  std::string gpu_method;
  std::string cpu_method;
  Milliseconds gpu_round_trip{};
  Milliseconds cpu_round_trip{};
  bool does_gpu_win = false;
};

/// One problem measured at many sizes. Only the requested size keeps its previews.
struct Sweep {
  Shape requested_shape;
  std::vector<ResultSet> points;  ///< Smallest first.
  bool has_gpu = false;           ///< Whether the machine has a real one, in the sweep or not.
  bool is_complete = false;
  std::vector<BreakEvenProbe> break_even_probes{};  ///< In the order of measurement.

  /// Null until it has been measured.
  [[nodiscard]] const ResultSet* find_requested_point() const;
};

struct Machine {
  std::string processor;
  size_t thread_count = 0;
  std::string os;
  std::string date;
  std::vector<DeviceInfo> devices;
};

struct MethodTrace;

/// What a result file holds.
struct Report {
  Machine machine;
  std::vector<ResultSet> result_sets;
  std::string selected_method{};  ///< The one that `render` put in the headline.
  std::vector<Sweep> sweeps{};
  std::string presentation_text{};                           ///< The scene file that it was measured for.
  std::vector<std::shared_ptr<const MethodTrace>> traces{};  ///< For the Explain view.

  /// `result_sets`, and then the points of the sweeps.
  [[nodiscard]] std::vector<const ResultSet*> get_all_result_sets() const;
};

}  // namespace gpuworth
