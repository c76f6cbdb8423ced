#pragma once

#include <string>

#include "core/backend/backend_registry.h"
#include "core/results/result.h"

/// The result file. docs/results.md describes it.
namespace gpuworth {

constexpr int report_format = 1;

std::string report_to_json(const Report& report);
std::string report_to_csv(const Report& report);
/// Throws `InputError` if the file is damaged, past a limit or from a newer release.
Report read_report(const std::string& path, const BackendRegistry& registry);
/// `path` is for messages.
Report report_from_json(const std::string& path, std::string_view text, const BackendRegistry& registry);

/// A result file without its previews and traces, which are most of its bytes.
struct ReportSummary {
  /// Those that the file names and the registry lacks. The shapes in `report` point to them.
  std::vector<std::shared_ptr<const OperationDescriptor>> recorded_operations;
  Report report;
};
/// Throws as `read_report` does, but accepts any operation. `path` is for messages.
ReportSummary parse_report_summary(const std::string& path, std::string_view text, const BackendRegistry& registry);

/// Throws `InputError` if `read_report` would refuse this JSON for exceeding a limit.
void require_replayable_size(const std::string& path, std::string_view text);
/// Whether the file is the `--json` or `--csv` output of one of our commands.
bool is_result_file(const std::string& path);

}  // namespace gpuworth
