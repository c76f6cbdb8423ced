#include <fmt/format.h>

#include <algorithm>

#include "core/base/base64.h"
#include "core/base/file.h"
#include "core/io/image/picture.h"
#include "core/operations/add/add.h"
#include "core/results/json.h"
#include "core/results/report_file.h"
#include "core/results/report_limits.h"
#include "core/results/throughput.h"
#include "core/results/trace_file.h"
#include "core/results/verdict_text.h"

namespace gpuworth {
namespace {

/// A compiler's log has no bound. Each byte that is not UTF-8 becomes three in the file.
constexpr size_t max_reason_bytes = max_report_text_bytes / 3;

/// Six digits are more than any clock here can vouch for.
double tidy(double value) { return Json::parse(fmt::format("{:.6g}", value), nullptr, false).get<double>(); }

Json figure(double value, bool known) { return known && std::isfinite(value) ? Json(tidy(value)) : Json(); }

Json shape_fields(const Shape& shape) {
  return {{"op", shape.operation->name},
          {"size", format_size(shape)},
          {"type", name_of(shape.type)},
          {"batch", shape.batch}};
}

/// The fields that are also the CSV's columns.
Json flat_fields(const Shape& shape, const Result& result) {
  const bool timed = result.is_ranked();
  const auto time = [&](Milliseconds value) { return figure(value.count(), timed); };
  const bool has_device = !result.device.id.empty();
  Json row = shape_fields(shape);
  row.update(
      {{"method", result.method},
       {"device", result.device.name},
       {"device_kind", has_device ? Json(name_of(result.device.kind)) : Json()},
       {"transfer", name_of(result.transfer)},
       {"status", name_of(result.status)},
       {"reason", result.reason.substr(0, max_reason_bytes)},
       {"error", figure(result.error, timed || result.status == Status::wrong)},
       {"first_call_ms", time(result.first_call)},
       {"kernel_ms", time(result.phases.kernel)},
       {"round_trip_ms", time(result.round_trip)},
       {"upload_ms", time(result.phases.upload)},
       {"download_ms", time(result.phases.download)},
       {"setup_ms", time(result.setup)},
       {"pageable_round_trip_ms", result.pageable_round_trip ? time(*result.pageable_round_trip) : Json()},
       {"spread", figure(result.relative_iqr, timed)},
       {"samples", result.sample_count},
       {"few_samples", result.has_few_samples()},
       {"gb_per_s", figure(compute_gigabytes_per_second(shape, result), timed)},
       {"gflop_per_s", figure(compute_gigaflops(shape, result), timed)},
       {"copy_gb_per_s", figure(result.peak_rates.memory_bandwidth / 1e9, result.peak_rates.memory_bandwidth > 0)},
       {"peak_memory_bytes", result.peak_memory},
       {"kernel_clock", result.uses_device_clock ? "device" : "host"},
       {"caches", result.has_cold_caches ? "cold" : "warm"},
       {"device_id", result.device.id},
       {"route", result.kernel_variant},
       {"check", result.verification},
       {"staged_round_trip_ms", result.staged_round_trip ? time(*result.staged_round_trip) : Json()},
       {"operations", result.operation_count}});
  return row;
}

Json make_preview_json(const Preview& preview) {
  const auto cells = std::as_bytes(std::span(preview.cells));
  const std::string data = is_pixel(preview.type)
                               ? encode_png(ElementType::rgba8, {1, preview.rows, preview.columns}, cells)
                               : std::string(as_text(cells));
  return {{"type", name_of(preview.type)},
          {"source", {preview.source.batch, preview.source.rows, preview.source.columns}},
          {"rows", preview.rows},
          {"columns", preview.columns},
          {"base64", to_base64(data)}};
}

/// Most methods give the same output, which is stored once. A class's wrong outputs all differ, so the table stops
/// growing at the reader's limits.
class PreviewTable {
 public:
  /// Null for a null `preview`, or a new one that does not fit.
  Json index_of(const SharedPreview& preview) {
    if (!preview) return {};
    const auto same = std::ranges::find_if(previews_, [&](const SharedPreview& kept) { return *kept == *preview; });
    if (same != previews_.end()) return same - previews_.begin();
    decoded_bytes_ += preview->cells.size() * sizeof(uint32_t);
    if (is_over_limit()) return {};
    Json json = make_preview_json(*preview);
    encoded_bytes_ += json["base64"].get_ref<const std::string&>().size();
    if (is_over_limit()) return {};
    list_.push_back(std::move(json));
    previews_.push_back(preview);
    return previews_.size() - 1;
  }

  Json release_json() { return std::move(list_); }

 private:
  [[nodiscard]] bool is_over_limit() const {
    return previews_.size() == max_report_previews || decoded_bytes_ > max_decoded_preview_bytes ||
           encoded_bytes_ > max_encoded_preview_bytes;
  }

  std::vector<SharedPreview> previews_;
  Json list_ = Json::array();
  size_t decoded_bytes_ = 0;
  size_t encoded_bytes_ = 0;
};

Json problem_json(const ProblemInfo& problem, PreviewTable& previews) {
  const Shape& shape = problem.shape;
  Json inputs = Json::array();
  for (size_t i = 0; i < problem.input_previews.size(); ++i) {
    inputs.push_back({{"name", problem.input_names.at(i)}, {"preview", previews.index_of(problem.input_previews[i])}});
  }
  Json json = shape_fields(shape);
  json.update({{"m", shape.m},
               {"n", shape.n},
               {"k", shape.k},
               {"shared_a", shape.shared_a},
               {"shared_b", shape.shared_b},
               {"inputs", inputs},
               {"notices", problem.warnings}});
  return json;
}

Json make_race_check_json(const RaceCheck& check) {
  Json lines = Json::array();
  for (const auto& [line, message] : check.diagnostics) lines.push_back({{"line", line}, {"message", message}});
  return {{"status", name_of(check.status)}, {"summary", check.summary.substr(0, max_reason_bytes)}, {"lines", lines}};
}

Json result_json(const Shape& shape, const Result& result, size_t problem, PreviewTable& previews) {
  Json timeline = Json::array();
  for (const Milliseconds time : result.timeline) timeline.push_back(tidy(time.count()));
  Json json = flat_fields(shape, result);
  if (json["staged_round_trip_ms"].is_null()) json.erase("staged_round_trip_ms");
  if (result.operation_count == 1) json.erase("operations");
  json.update({{"problem", problem}, {"preview", previews.index_of(result.output_preview)}, {"timeline_ms", timeline}});
  if (const Json index = previews.index_of(result.mismatch_map); !index.is_null()) json["mistakes"] = index;
  if (result.race_check.status != RaceCheckStatus::none) json["race_check"] = make_race_check_json(result.race_check);
  if (result.peak_rates.arithmetic > 0) json["peak_gflop_per_s"] = tidy(result.peak_rates.arithmetic / 1e9);
  if (result.peak_rates.tensor > 0) json["tensor_gflop_per_s"] = tidy(result.peak_rates.tensor / 1e9);
  return json;
}

Json make_probe_json(const BreakEvenProbe& probe) {
  return {{"operations", probe.operation_count},
          {"gpu_method", probe.gpu_method},
          {"cpu_method", probe.cpu_method},
          {"gpu_round_trip_ms", tidy(probe.gpu_round_trip.count())},
          {"cpu_round_trip_ms", tidy(probe.cpu_round_trip.count())},
          {"gpu_wins", probe.does_gpu_win}};
}

/// Quoted as RFC 4180 says, and kept from starting a spreadsheet formula.
std::string csv_cell(const Json& value) {
  if (value.is_null()) return {};
  if (!value.is_string()) return value.dump();
  std::string text = value;
  if (text.find_first_of("=+-@\t\r") == 0) text.insert(0, 1, '\'');
  if (text.find_first_of(",\"\r\n") == std::string::npos) return text;
  for (size_t at = text.find('"'); at != std::string::npos; at = text.find('"', at + 2)) text.insert(at, 1, '"');
  return '"' + text + '"';
}

}  // namespace

std::string to_text(const Json& json) { return json.dump(1, ' ', false, Json::error_handler_t::replace) + '\n'; }

Json to_json(const DeviceInfo& device) {
  return {{"id", device.id},
          {"name", device.name},
          {"kind", name_of(device.kind)},
          {"driver", device.driver},
          {"memory_bytes", device.memory_bytes}};
}

std::string report_to_json(const Report& report) {
  Json devices = Json::array();
  for (const DeviceInfo& device : report.machine.devices) devices.push_back(to_json(device));
  PreviewTable previews;
  Json problems = Json::array();
  Json results = Json::array();
  for (const ResultSet* result_set : report.get_all_result_sets()) {
    problems.push_back(problem_json(result_set->problem, previews));
    for (const Result& result : result_set->results)
      results.push_back(result_json(result_set->problem.shape, result, problems.size() - 1, previews));
  }
  const Machine& machine = report.machine;
  Json json{{"format", report_format},
            {"machine",
             {{"processor", machine.processor},
              {"threads", machine.thread_count},
              {"os", machine.os},
              {"date", machine.date},
              {"devices", devices}}},
            {"selected", report.selected_method}};
  if (!report.presentation_text.empty()) json["talk"] = report.presentation_text;
  size_t first = report.result_sets.size();
  for (const Sweep& sweep : report.sweeps) {
    const ResultSet* asked = sweep.find_requested_point();
    if (asked == nullptr) continue;
    const std::string verdict = format_verdict(decide_verdict(sweep)).get_sentence();
    if (report.presentation_text.empty()) json["verdict"] = verdict;
    json["sweeps"].push_back({{"first_problem", first},
                              {"problem_count", sweep.points.size()},
                              {"asked_problem", first + (asked - sweep.points.data())},
                              {"has_gpu", sweep.has_gpu},
                              {"complete", sweep.is_complete},
                              {"verdict", verdict}});
    for (const BreakEvenProbe& probe : sweep.break_even_probes)
      json["sweeps"].back()["break_even"].push_back(make_probe_json(probe));
    first += sweep.points.size();
  }
  json.update({{"results", results}, {"problems", problems}, {"previews", previews.release_json()}});
  for (const SharedTrace& trace : report.traces) json["traces"].push_back(make_trace_json(*trace));
  return to_text(json);
}

std::string report_to_csv(const Report& report) {
  std::vector<std::string> cells;
  const Json columns = flat_fields({&add_operation}, {});  // Every operation has the same columns.
  for (const auto& column : columns.items()) cells.push_back(column.key());
  std::string csv = fmt::format("{}\n", fmt::join(cells, ","));
  for (const ResultSet* result_set : report.get_all_result_sets()) {
    for (const Result& result : result_set->results) {
      std::ranges::transform(flat_fields(result_set->problem.shape, result), cells.begin(), csv_cell);
      csv += fmt::format("{}\n", fmt::join(cells, ","));
    }
  }
  return csv;
}

}  // namespace gpuworth
