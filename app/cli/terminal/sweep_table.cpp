#include "app/cli/terminal/sweep_table.h"

#include <algorithm>

#include "app/cli/terminal/result_table.h"
#include "core/base/control_characters.h"
#include "core/results/verdict_text.h"

namespace gpuworth {
namespace {

std::string format_time_cell(const Result* result) {
  if (result == nullptr) return "-";
  return result->is_ranked() ? format_time(result->round_trip) : std::string(name_of(result->status));
}

}  // namespace

Table make_break_even_table(std::vector<BreakEvenProbe> probes) {
  std::ranges::sort(probes, {}, &BreakEvenProbe::operation_count);
  Table table({">operations per upload", "GPU method", ">round trip", "CPU method", ">round trip", "the GPU"});
  for (const BreakEvenProbe& probe : probes) {
    table.add({format_count(probe.operation_count), probe.gpu_method, format_time(probe.gpu_round_trip),
               probe.cpu_method, format_time(probe.cpu_round_trip), probe.does_gpu_win ? "wins" : "does not win"});
  }
  return table;
}

Table make_sweep_size_table(const Sweep& sweep) {
  const ResultSet& requested = *sweep.find_requested_point();
  std::vector<MethodConfig> columns;
  std::vector<std::string> titles{"", "size", ">bytes"};
  for (const MethodConfig& config : get_method_configs(requested)) {
    if (find_result(requested, config)->status == Status::unavailable) continue;
    columns.push_back(config);
    titles.push_back('>' + to_string(config));
  }
  titles.emplace_back(compare_devices(requested) ? "the GPU" : "");

  Table table(titles);
  for (const ResultSet& point : sweep.points) {
    const Shape& shape = point.problem.shape;
    std::vector<std::string> cells{&point == &requested ? "*" : "", format_short_size(shape),
                                   format_bytes(count_total_bytes(shape))};
    for (const MethodConfig& column : columns) cells.push_back(format_time_cell(find_result(point, column)));
    const auto comparison = compare_devices(point);
    cells.push_back(comparison ? format_gpu_outcome(*comparison) : "");
    table.add(cells);
  }
  return table;
}

std::string format_sweep_table(const Sweep& sweep) {
  const ResultSet& requested = *sweep.find_requested_point();
  std::string text = fmt::format("{} · round trips by size{}\n{}", format_problem_title(sweep.requested_shape),
                                 format_operation_count_suffix(requested), format_device_lines(requested));
  for (const Result& result : requested.results) {
    if (!result.is_ranked())
      text += fmt::format("  {}: {}: {}\n", result.method, name_of(result.status),
                          escape_control_characters(result.reason));
  }
  text += '\n' + make_sweep_size_table(sweep).text();
  if (!sweep.break_even_probes.empty()) text += '\n' + make_break_even_table(sweep.break_even_probes).text();
  const VerdictText verdict = format_verdict(decide_verdict(sweep));
  return fmt::format("{}\n{}\n\n{}\n", text, verdict.basis, verdict.get_sentence());
}

}  // namespace gpuworth
