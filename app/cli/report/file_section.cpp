#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "app/cli/report/sections.h"
#include "app/cli/terminal/sweep_table.h"
#include "core/results/throughput.h"
#include "core/results/verdict_text.h"

namespace gpuworth {
namespace {

std::string format_row_label(const Result& result) {
  return result.transfer == Transfer::none ? result.method
                                           : fmt::format("{}, {}", result.method, name_of(result.transfer));
}

void append_machine(document::Document& document, const Machine& machine) {
  document.emplace_back(
      document::Paragraph{fmt::format("Measured on {}, with {}, {}, {}.", machine.date, machine.processor,
                                      format_count(machine.thread_count, "thread"), machine.os)});
  Table table({"device", "kind", "name", "driver"});
  for (const DeviceInfo& device : machine.devices)
    table.add({device.id, device.kind == DeviceKind::gpu ? "GPU" : "CPU", device.name, device.driver});
  if (!machine.devices.empty()) document.emplace_back(std::move(table));
}

void append_title_and_verdict(document::Document& document, std::string_view prefix, const ResultSet& result_set,
                              const VerdictText& verdict) {
  document.emplace_back(document::Heading{
      3, fmt::format("{}{}{}", prefix, format_problem_title(result_set.problem.shape), format_conditions(result_set))});
  if (!verdict.answer.empty()) document.emplace_back(document::Paragraph{verdict.get_sentence(), true});
  std::string basis = verdict.basis;
  std::vector<std::string> names = result_set.problem.input_names;
  names.erase(std::ranges::unique(names).begin(), names.end());
  if (!names.empty()) basis += fmt::format("{}Inputs: {}.", basis.empty() ? "" : " ", fmt::join(names, "; "));
  if (!basis.empty()) document.emplace_back(document::Paragraph{basis});
}

Table make_times_table(const ResultSet& result_set) {
  Table table({"method", ">round trip", ">spread", ">speed-up", "device", "transfer", ">upload", ">kernel", ">download",
               ">rate", ">first call"});
  const Result* baseline = find_baseline(result_set.results);
  for (const Result& result : result_set.results) {
    if (!result.is_ranked()) {
      table.add({result.method, fmt::format("{}: {}", name_of(result.status), result.reason)});
      continue;
    }
    const auto if_transferred = [&](std::string text) {
      return result.transfer == Transfer::none ? "" : std::move(text);
    };
    table.add({result.method, format_time(result.round_trip), format_spread(result),
               format_ratio(baseline->round_trip / result.round_trip), result.device.id,
               if_transferred(std::string(name_of(result.transfer))), if_transferred(format_time(result.phases.upload)),
               format_time(result.phases.kernel), if_transferred(format_time(result.phases.download)),
               format_throughput(result_set.problem.shape, result), format_time(result.first_call)});
  }
  return table;
}

void append_times(document::Document& document, const ResultSet& result_set) {
  document::DotChart times{"Round trip and its spread (log scale)", document::Unit::milliseconds, {"on the CPU"}, {}};
  document::StackedBarChart phases{
      "Transfer breakdown, with each phase timed alone", {"upload", "kernel", "download"}, {}};
  for (const Result& result : result_set.results) {
    if (!result.is_ranked()) continue;
    const bool is_on_gpu = result.device.kind == DeviceKind::gpu;
    if (is_on_gpu) times.legend.resize(2, "on a GPU");
    times.rows.push_back({format_row_label(result), format_time(result.round_trip), result.round_trip.count(),
                          result.relative_iqr, is_on_gpu ? 1U : 0U});
    if (result.transfer == Transfer::none) continue;
    const auto [upload, kernel, download] = result.phases;
    phases.rows.push_back({format_row_label(result),
                           fmt::format("{:.0f}% kernel", 100 * (kernel / (upload + kernel + download))),
                           {upload.count(), kernel.count(), download.count()}});
  }
  document.emplace_back(document::Chart(std::move(times)));
  document.emplace_back(make_times_table(result_set));
  document.emplace_back(document::Chart(std::move(phases)));
}

document::LineChart make_sweep_chart(const Sweep& sweep) {
  document::LineChart chart{
      "Round trip by operand size (log scales)", {}, {}, static_cast<double>(count_total_bytes(sweep.requested_shape))};
  for (const MethodConfig& config : get_method_configs(*sweep.find_requested_point())) {
    std::vector<document::LineChart::Point> points;
    for (const ResultSet& point : sweep.points) {
      const Result* result = find_result(point, config);
      if (result == nullptr || !result->is_ranked()) continue;
      points.push_back({static_cast<double>(count_total_bytes(point.problem.shape)), result->round_trip.count(),
                        fmt::format("{} at {}: {}", result->method, format_short_size(point.problem.shape),
                                    format_time(result->round_trip))});
    }
    if (points.empty()) continue;
    chart.legend.push_back(to_string(config));
    chart.series.push_back(std::move(points));
  }
  return chart;
}

void append_sweep(document::Document& document, const Sweep& sweep) {
  const ResultSet& requested = *sweep.find_requested_point();
  append_title_and_verdict(document, "Sweep of ", requested, format_verdict(decide_verdict(sweep)));
  document.emplace_back(document::Chart(make_sweep_chart(sweep)));
  document.emplace_back(make_sweep_size_table(sweep));
  if (!sweep.break_even_probes.empty()) document.emplace_back(make_break_even_table(sweep.break_even_probes));
  document.emplace_back(
      document::Paragraph{fmt::format("At the requested size, {}:", format_short_size(sweep.requested_shape))});
  append_times(document, requested);
}

}  // namespace

std::string format_conditions(const ResultSet& result_set) {
  const Result& result = result_set.results.front();
  std::string text = std::ranges::any_of(result_set.results, &Result::has_cold_caches) ? ", cold caches" : "";
  if (result.operation_count > 1)
    text += fmt::format(", {} per upload", format_count(result.operation_count, "operation"));
  return text;
}

std::string format_spread(const Result& result) {
  const std::string spread = fmt::format("{:.0f}%", 100 * result.relative_iqr);
  return result.has_few_samples() ? fmt::format("{} ({})", spread, format_count(result.sample_count, "sample"))
                                  : spread;
}

void append_file_section(document::Document& document, const ReportedFile& file) {
  const Report& report = file.summary.report;
  document.emplace_back(document::Heading{2, file.label});
  append_machine(document, report.machine);
  for (const ResultSet& result_set : report.result_sets) {
    append_title_and_verdict(document, "", result_set, format_verdict(decide_verdict(result_set)));
    append_times(document, result_set);
  }
  for (const Sweep& sweep : report.sweeps) append_sweep(document, sweep);
}

}  // namespace gpuworth
