#include "app/cli/commands/reporting.h"
#include "app/cli/output_options.h"
#include "app/cli/terminal/result_table.h"
#include "app/cli/terminal/terminal.h"

namespace gpuworth {

ExitCode run_benchmarks(const Options& options, MeasurementOptions measurement_options) {
  std::vector<Problem> problems = options.problems;
  if (problems.empty()) {
    for (const OperationDescriptor* operation : options.registry->get_operations()) {
      if (operation->runs_by_default) problems.push_back({operation});
    }
  }
  const auto client = open_client(options);
  const std::vector<std::string> patterns = resolve_patterns(*client, options, problems);
  measurement_options.flushes_caches = options.flushes_caches;
  measurement_options.operation_count = options.operation_count;
  measurement_options.timeouts = measurement_options.timeouts.apply_override(options.timeout);
  const bool prints_tables = options.json_path != standard_output_path && options.csv_path != standard_output_path;

  Report report;
  const auto publish = [&] {
    report.machine = client->describe_machine();
    publish_report(options, report, "");
  };
  for (const Problem& problem : problems) {
    const auto configs = select_methods(options, patterns, *problem.operation);
    require_json_capacity(options, configs.size(), problems.size());
    if (configs.empty() || was_interrupted()) continue;
    try {
      report.result_sets.push_back(measure_with_progress(*client, problem, configs, measurement_options));
    } catch (const Cancelled&) {
      break;  // While loading; the earlier results are still worth saving.
    }
    try {
      if (prints_tables)
        print((report.result_sets.size() > 1 ? "\n" : "") + format_result_table(report.result_sets.back()));
    } catch (const std::system_error&) {
      publish();
      throw;
    }
  }
  publish();
  return report_failures(report, options.get_named_methods());
}

ExitCode bench_command(const Options& options) { return run_benchmarks(options, {}); }

}  // namespace gpuworth
