#include <algorithm>

#include "app/cli/commands/reporting.h"
#include "app/cli/terminal/result_table.h"
#include "app/cli/terminal/terminal.h"
#include "core/io/save.h"
#include "core/results/throughput.h"

namespace gpuworth {
namespace {

std::string format_run_summary(const Shape& shape, const Result& result) {
  std::string text = fmt::format("{}\n  method      {} on {}\n", format_problem_title(shape), result.method,
                                 format_device_label(result.device));
  if (!result.kernel_variant.empty()) text += fmt::format("  route       {}\n", result.kernel_variant);
  if (result.operation_count > 1)
    text += fmt::format("  operations  {} per upload, which each time covers\n", format_count(result.operation_count));
  text += fmt::format("  round trip  {}", format_time(result.round_trip));
  if (result.transfer != Transfer::none) text += fmt::format(", {} transfers", name_of(result.transfer));
  if (result.setup.count() > 0) text += fmt::format(", after {} of setup", format_time(result.setup));
  text += fmt::format("\n  kernel      {}, {}\n  first call  {}\n  check       {}\n", format_time(result.phases.kernel),
                      format_throughput(shape, result), format_time(result.first_call), result.verification);
  if (result.race_check.status == RaceCheckStatus::passed)
    text += fmt::format("{:14}{}\n", "", result.race_check.summary);
  return text;
}

}  // namespace

ExitCode run_command(const Options& options) {
  require_problem(options, "run");
  const std::string requested_method = options.get_selected_method();
  if (options.kernels.size() > 1 || (!options.kernels.empty() && requested_method != options.kernels.front().id))
    throw InputError("run checks one method: give one --kernel, or one --method, or use bench");
  const Problem problem = options.get_problem();
  options.registry->require_method(*problem.operation, requested_method);
  const auto client = open_client(options);
  const ProblemInfo info = client->describe_problem(problem);
  if (options.out_path) require_savable(*options.out_path, describe_arrays(info.shape).outputs.front());
  std::ranges::for_each(info.warnings, notice);

  const std::string method = resolve_method(*client, *problem.operation, requested_method);
  BenchmarkRunner runner(problem, {method, options.transfer}, selected_method_timeouts.apply_override(options.timeout),
                         1, options.operation_count);
  const Result& result = runner.get_result();
  runner.run_first_call(*client);
  if (result.is_pending()) runner.collect_samples(*client, {});
  if (runner.can_continue() && options.out_path) client->save_output(runner.get_spec(), *options.out_path);

  const Report report{client->describe_machine(), {{info, {result}}}, method};
  publish_report(options, report, runner.can_continue() ? format_run_summary(info.shape, result) : "");
  return report_failures(report, {method});
}

}  // namespace gpuworth
