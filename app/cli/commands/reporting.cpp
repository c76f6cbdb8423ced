#include "app/cli/commands/reporting.h"

#include <algorithm>

#include "app/cli/output_options.h"
#include "app/cli/terminal/mismatch_map_text.h"
#include "app/cli/terminal/terminal.h"
#include "core/base/file.h"
#include "core/base/output_path.h"
#include "core/results/report_file.h"
#include "core/results/report_limits.h"
#include "core/results/report_redaction.h"

namespace gpuworth {
namespace {

/// False for the sizes that a sweep adds.
bool is_requested_problem(const Report& report, const ResultSet* result_set) {
  return std::ranges::any_of(report.result_sets, [&](const ResultSet& one) { return &one == result_set; }) ||
         std::ranges::contains(report.sweeps, result_set, &Sweep::find_requested_point);
}

bool has_timed_result(const Report& report) {
  return std::ranges::any_of(report.get_all_result_sets(), [](const ResultSet* result_set) {
    return std::ranges::any_of(result_set->results, &Result::is_ranked);
  });
}

}  // namespace

ExitCode get_exit_code(Status status) {
  if (status == Status::ok) return ExitCode::success;
  return is_fault(status) ? ExitCode::failure : ExitCode::cannot_run;
}

void require_json_capacity(const Options& options, size_t method_count, size_t problem_count) {
  if (!options.json_path || method_count * problem_count <= max_problem_results) return;
  throw InputError("--json: {} are past this command's limit of {}; measure fewer at a time, or use --csv",
                   format_count(method_count, "method"), format_count(max_problem_results / problem_count));
}

ExitCode report_failures(const Report& report, const std::vector<std::string>& named_methods) {
  ExitCode worst = ExitCode::success;
  for (const ResultSet* result_set : report.get_all_result_sets()) {
    const bool is_requested = is_requested_problem(report, result_set);
    for (const Result& result : result_set->results) {
      if (is_requested && result.status == Status::ok && result.race_check.status == RaceCheckStatus::skipped)
        notice(fmt::format("{}: {}", result.method, result.race_check.summary));
      const bool had_to_run = is_requested && std::ranges::contains(named_methods, result.method);
      if (result.status == Status::ok || (!is_fault(result.status) && !had_to_run)) continue;
      notice(fmt::format("{}: {}: {}{}", result.method, name_of(result.status), result.reason,
                         is_requested ? "" : ", at " + format_short_size(result_set->problem.shape)));
      if (result.mismatch_map) notice(format_mismatch_map(*result.mismatch_map));
      if (worst != ExitCode::failure) worst = get_exit_code(result.status);
    }
  }
  return was_interrupted() ? ExitCode::interrupted : worst;
}

void publish_report(const Options& options, const Report& report, std::string_view summary) {
  // A file may have appeared at an output's path while measuring.
  require_result_files_replaceable(options, make_output_guard(options));
  const bool reads_files = std::ranges::any_of(options.problems, [](const Problem& one) { return !one.files.empty(); });
  const Report published = reads_files && !options.includes_previews ? redact_user_data(report) : report;
  const bool keeps_earlier_results = was_interrupted() && !has_timed_result(report);
  std::string output(summary);
  const auto publish_as = [&](const std::optional<std::string>& path, std::string (*format)(const Report&)) {
    if (!path) return;
    if (path == standard_output_path) {
      output = format(published);
    } else if (keeps_earlier_results && has_content(*path)) {
      notice(fmt::format("interrupted before any method was timed, so {} is unchanged", *path));
    } else {
      write_file(*path, format(published));
    }
  };
  publish_as(options.json_path, report_to_json);
  publish_as(options.csv_path, report_to_csv);
  print(output);
}

}  // namespace gpuworth
