#include "app/cli/terminal/result_table.h"

#include <algorithm>
#include <set>

#include "app/cli/terminal/table.h"
#include "core/base/control_characters.h"
#include "core/results/throughput.h"
#include "core/results/verdict_text.h"

namespace gpuworth {
namespace {

std::vector<std::string> format_result_cells(const Shape& shape, const Result& result, const Result* baseline) {
  if (!result.is_ranked())
    return {result.method,
            fmt::format("{}: {}", name_of(result.status), result.reason.substr(0, result.reason.find('\n')))};
  const auto share = compute_bandwidth_fraction(shape, result);
  std::string check = std::ranges::contains(shape.operation->inexact_types, shape.type)
                          ? fmt::format("ok, error {:.1e}", result.error)
                          : "ok";
  if (result.has_few_samples()) check += fmt::format(" ({} only)", format_count(result.sample_count, "sample"));
  return {result.method,
          result.transfer == Transfer::none ? "" : std::string(name_of(result.transfer)),
          format_time(result.round_trip),
          fmt::format("{:.0f}%", 100 * result.relative_iqr),
          format_ratio(baseline->round_trip / result.round_trip),
          format_time(result.phases.kernel),
          format_throughput(shape, result),
          share ? fmt::format("{:.0f}%", 100 * *share) : "",
          format_time(result.first_call),
          result.setup.count() > 0 ? format_time(result.setup) : "",
          format_bytes(result.peak_memory),
          check};
}

}  // namespace

std::string format_device_label(const DeviceInfo& device) {
  return fmt::format("{} ({})", escape_control_characters(device.name), device.kind == DeviceKind::gpu ? "GPU" : "CPU");
}

std::string format_operation_count_suffix(const ResultSet& result_set) {
  const size_t count = result_set.results.empty() ? 1 : result_set.results.front().operation_count;
  return count == 1 ? "" : fmt::format(" · {} per upload", format_count(count, "operation"));
}

std::string format_device_lines(const ResultSet& result_set) {
  std::string text;
  std::set<std::string> named;
  for (const Result& result : result_set.results) {
    if (result.device.id.empty() || !named.insert(result.device.id).second) continue;
    text += fmt::format("  {:<7} {}\n", get_backend_name(result.device.id), format_device_label(result.device));
  }
  return text;
}

std::string format_result_table(const ResultSet& result_set) {
  const Shape& shape = result_set.problem.shape;
  const bool cold = std::ranges::any_of(result_set.results, &Result::has_cold_caches);
  std::string text =
      fmt::format("{} · {} · {} caches{}\n", format_problem_title(shape), format_bytes(count_total_bytes(shape)),
                  cold ? "cold" : "warm", format_operation_count_suffix(result_set));
  text += format_device_lines(result_set);

  Table table({"method", "transfer", ">round trip", ">spread", ">speed-up", ">kernel", ">rate",
               is_compute_bound(shape) ? "" : ">of copy", ">first call", ">setup", ">memory", "check"});
  for (const Result& result : result_set.results)
    table.add(format_result_cells(shape, result, find_baseline(result_set.results)));
  text += '\n' + table.text();

  const VerdictText verdict = format_verdict(decide_verdict(result_set));
  for (const std::string& line : {verdict.answer.empty() ? "" : '\n' + verdict.answer, verdict.basis}) {
    if (!line.empty()) text += line + '\n';
  }
  return text;
}

}  // namespace gpuworth
