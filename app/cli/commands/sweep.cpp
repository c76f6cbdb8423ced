#include "app/cli/commands/reporting.h"
#include "app/cli/terminal/sweep_table.h"
#include "core/backend/method_selection.h"
#include "core/runner/sweep_runner.h"

namespace gpuworth {

ExitCode sweep_command(const Options& options) {
  require_problem(options, "sweep");
  const BackendRegistry& registry = *options.registry;
  const OperationDescriptor& operation = *options.get_problem().operation;
  const auto client = open_client(options);
  const std::vector<std::string> patterns = resolve_patterns(*client, options, {options.get_problem()});
  const std::vector<MethodConfig> configs =
      patterns.empty() && options.preset == nullptr
          ? apply_transfer(registry, select_sweep_methods(registry, operation), options.transfer)
          : select_methods(options, patterns, operation);
  require_json_capacity(options, configs.size(), SweepRunner::max_size_count);
  const Sweep sweep = sweep_with_progress(*client, options, configs);

  const Report report{.machine = client->describe_machine(), .result_sets = {}, .sweeps = {sweep}};
  publish_report(options, report, format_sweep_table(sweep));
  return report_failures(report, options.get_named_methods());
}

}  // namespace gpuworth
