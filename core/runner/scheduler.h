#pragma once

#include "core/runner/benchmark_runner.h"

namespace gpuworth {

/// The step that is about to be taken.
struct Progress {
  std::string method;
  double fraction_done = 0;
  bool is_sampling = false;  ///< As against compiling, allocating and warming up.
};
using ProgressListener = std::function<void(const Progress&)>;

/// Measures the methods in round-robin time slices, as many at a time as memory allows. If the client is cancelled once
/// the inputs are open, returns the results that it has.
ResultSet measure_methods(BenchmarkClient& client, const Problem& problem, const std::vector<MethodConfig>& configs,
                          const MeasurementOptions& options, const ProgressListener& on_progress);

/// Those of the method's device; zeros if it lacks the memory to measure them, which is no fault of the method.
PeakRates get_peak_rates_or_zeros(BenchmarkClient& client, std::string_view method, ElementType type);

}  // namespace gpuworth
