#include "core/results/report_redaction.h"

#include <algorithm>
#include <limits>

namespace gpuworth {
namespace {

/// Keeps the index of a mismatch. Any other text that has a digit may quote a value, and is replaced whole.
std::string redact_mismatch_reason(const std::string& reason) {
  if (const size_t values = reason.find(": expected "); values != std::string::npos)
    return reason.substr(0, values) + ": wrong value";
  return reason.find_first_of("0123456789") == std::string::npos ? reason : "the output has wrong values";
}

/// A loader's error names its file, and may quote a cell.
std::string redact_failure_reason(const std::string& reason, const std::vector<std::string>& input_names) {
  const auto name = std::ranges::find_if(input_names, [&](const std::string& one) { return reason.contains(one); });
  if (name == input_names.end()) return reason;
  return *name + (reason.contains("changed on disk") ? " changed on disk" : " could not be read");
}

void redact_result_set(ResultSet& result_set) {
  std::ranges::fill(result_set.problem.input_previews, nullptr);
  result_set.problem.warnings.clear();
  for (Result& result : result_set.results) {
    result.output_preview = result.mismatch_map = nullptr;
    if (result.status == Status::failed)
      result.reason = redact_failure_reason(result.reason, result_set.problem.input_names);
    if (result.status != Status::wrong) continue;
    // The race check runs on generated data.
    if (result.reason != result.race_check.summary) result.reason = redact_mismatch_reason(result.reason);
    // The relative error of a known wrong output determines a small product. NaN is written as null.
    result.error = std::numeric_limits<double>::quiet_NaN();
  }
}

}  // namespace

Report redact_user_data(Report report) {
  std::ranges::for_each(report.result_sets, redact_result_set);
  for (Sweep& sweep : report.sweeps) {
    for (ResultSet& point : sweep.points) {
      if (point.problem.shape == sweep.requested_shape) redact_result_set(point);
    }
  }
  return report;
}

}  // namespace gpuworth
