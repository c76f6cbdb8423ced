#include <cstring>

#include "core/base/base64.h"
#include "core/base/input_limit.h"
#include "core/io/image/picture.h"
#include "core/results/recorded_operation.h"
#include "core/results/report_file.h"
#include "core/results/report_limits.h"
#include "core/results/shape_json.h"
#include "core/results/trace_file.h"

namespace gpuworth {
namespace {

constexpr size_t max_recorded_operation_count = 64;

using Previews = std::vector<SharedPreview>;

template <class Enum>
Enum enum_at(const ParsedJson& json, const char* key) {
  const auto name = json.at(key).get<std::string>();
  if (const auto value = enum_named<Enum>(name)) return *value;
  throw InputError("unknown {} '{}'", key, name);
}

double figure_from(const ParsedJson& json) {
  const double value = json.is_null() ? 0 : json.get<double>();
  if (value < 0) throw InputError("a negative figure, {}", value);
  return value;
}

SharedPreview preview_from(const ParsedJson& json) {
  const ParsedJson& source = json.at("source");
  Preview preview{enum_at<ElementType>(json, "type"),
                  {parse_side(source.at(0)), parse_side(source.at(1)), parse_side(source.at(2))},
                  parse_side(json.at("rows"), max_preview_side),
                  parse_side(json.at("columns"), max_preview_side),
                  {}};
  const std::string data = from_base64(json.at("base64").get_ref<const std::string&>());
  if (is_pixel(preview.type) && !is_png_of_size(data, preview.columns, preview.rows))
    throw InputError("a preview is not a PNG of {}x{} pixels", preview.columns, preview.rows);
  const Source cells = is_pixel(preview.type) ? decode_picture("a preview", data)
                                              : source_viewing("", preview.type, {1, 1, data.size() / sizeof(uint32_t)},
                                                               std::as_bytes(std::span(data)));
  if (cells.bytes() != preview.rows * preview.columns * sizeof(uint32_t))
    throw InputError("a preview has the wrong length");
  preview.cells.resize(preview.rows * preview.columns);
  cells.read(0, std::as_writable_bytes(std::span(preview.cells)));
  return std::make_shared<const Preview>(std::move(preview));
}

DeviceInfo device_from(const ParsedJson& json) {
  return {json.at("id"), json.at("name"), enum_at<DeviceKind>(json, "kind"), json.at("driver"),
          json.at("memory_bytes")};
}

ProblemInfo problem_from(const ParsedJson& json, const Previews& previews, Operations operations) {
  ProblemInfo problem;
  problem.shape = parse_shape_json(json, operations);
  json.at("notices").get_to(problem.warnings);
  for (const ParsedJson& input : json.at("inputs")) {
    problem.input_names.push_back(input.at("name"));
    problem.input_previews.push_back(input.at("preview").is_null() ? nullptr : previews.at(input.at("preview")));
  }
  if (problem.input_previews.size() != count_inputs(*problem.shape.operation))
    throw InputError("a problem lacks an input");
  return problem;
}

RaceCheck parse_race_check(const ParsedJson& json) {
  RaceCheck check{enum_at<RaceCheckStatus>(json, "status"), json.at("summary")};
  for (const ParsedJson& line : json.at("lines")) check.diagnostics.push_back({line.at("line"), line.at("message")});
  return check;
}

Result result_from(const ParsedJson& json, const Previews& previews) {
  const auto time = [&](const char* key) { return Milliseconds(figure_from(json.at(key))); };
  const auto rate = [&](const char* key) { return figure_from(json.value(key, ParsedJson())) * 1e9; };
  // GCC 16.2 destroys a nested aggregate twice if a later initializer throws, unless its type is written out.
  Result result{.method = json.at("method"),
                .device = DeviceInfo{json.at("device_id"), json.at("device")},
                .transfer = enum_at<Transfer>(json, "transfer"),
                .status = enum_at<Status>(json, "status"),
                .reason = json.at("reason"),
                .verification = json.at("check"),
                .kernel_variant = json.at("route"),
                .error = figure_from(json.at("error")),
                .first_call = time("first_call_ms"),
                .setup = time("setup_ms"),
                .round_trip = time("round_trip_ms"),
                .phases = {time("upload_ms"), time("kernel_ms"), time("download_ms")},
                .relative_iqr = figure_from(json.at("spread")),
                .sample_count = json.at("samples"),
                .uses_device_clock = json.at("kernel_clock") == "device",
                .has_cold_caches = json.at("caches") == "cold",
                .peak_memory = json.at("peak_memory_bytes"),
                .peak_rates = {rate("copy_gb_per_s"), rate("peak_gflop_per_s"), rate("tensor_gflop_per_s")}};
  if (const Milliseconds pageable = time("pageable_round_trip_ms"); pageable.count() > 0)
    result.pageable_round_trip = pageable;
  if (const double staged = figure_from(json.value("staged_round_trip_ms", ParsedJson())); staged > 0)
    result.staged_round_trip = Milliseconds(staged);
  if (!json.at("device_kind").is_null()) result.device.kind = enum_at<DeviceKind>(json, "device_kind");
  if (!json.at("preview").is_null()) result.output_preview = previews.at(json.at("preview"));
  if (json.contains("operations")) result.operation_count = parse_side(json.at("operations"), max_operation_count);
  if (json.contains("mistakes")) result.mismatch_map = previews.at(json.at("mistakes"));
  if (json.contains("race_check")) result.race_check = parse_race_check(json.at("race_check"));
  for (const ParsedJson& sample : json.at("timeline_ms")) result.timeline.emplace_back(figure_from(sample));
  if (result.is_ranked() && (result.round_trip.count() == 0 || result.phases.kernel.count() == 0)) {
    throw InputError("{} has samples but no time", result.method);
  }
  return result;
}

/// Takes the results of its points out of `result_sets`.
Sweep sweep_from(const ParsedJson& json, std::vector<ResultSet>& result_sets) {
  Sweep sweep{result_sets.at(json.at("asked_problem")).problem.shape, {}, json.at("has_gpu"), json.at("complete")};
  for (size_t i = 0; i < json.at("problem_count"); ++i) {
    ResultSet& result_set = result_sets.at(json.at("first_problem").get<size_t>() + i);
    if (result_set.results.empty()) throw InputError("a problem of a sweep has no results of its own");
    sweep.points.push_back({result_set.problem, std::exchange(result_set.results, {})});
  }
  if (sweep.find_requested_point() == nullptr || sweep.find_requested_point()->results.empty())
    throw InputError("a sweep lacks the size that it was asked for");
  for (const ParsedJson& probe : json.value("break_even", ParsedJson::array())) {
    sweep.break_even_probes.push_back(
        BreakEvenProbe{parse_side(probe.at("operations"), max_operation_count), probe.at("gpu_method"),
                       probe.at("cpu_method"), Milliseconds(figure_from(probe.at("gpu_round_trip_ms"))),
                       Milliseconds(figure_from(probe.at("cpu_round_trip_ms"))), probe.at("gpu_wins")});
  }
  return sweep;
}

/// Adds a `RecordedOperation` to `summary` and to `operations` for each one that `operations` lacks.
void add_recorded_operations(const ParsedJson& json, std::vector<const OperationDescriptor*>& operations,
                             ReportSummary& summary) {
  for (const ParsedJson& problem : json.at("problems")) {
    const auto name = problem.at("op").get<std::string>();
    if (find_operation(operations, name) != nullptr) continue;
    if (summary.recorded_operations.size() == max_recorded_operation_count)
      throw InputError("over {} unknown operations", max_recorded_operation_count);
    operations.push_back(
        summary.recorded_operations.emplace_back(std::make_shared<RecordedOperation>(name, json)).get());
  }
}

/// With a `summary`, every preview is null and there are no traces.
Report report_from(const ParsedJson& json, const BackendRegistry& registry, ReportSummary* summary) {
  std::vector operations(registry.get_operations().begin(), registry.get_operations().end());
  if (summary != nullptr) add_recorded_operations(json, operations, *summary);
  const ParsedJson& machine = json.at("machine");
  Report report;
  report.machine = {machine.at("processor"), machine.at("threads"), machine.at("os"), machine.at("date"), {}};
  report.selected_method = json.at("selected");
  for (const ParsedJson& device : machine.at("devices")) report.machine.devices.push_back(device_from(device));
  Previews previews;
  for (const ParsedJson& preview : json.at("previews"))
    previews.push_back(summary == nullptr ? preview_from(preview) : nullptr);
  for (const ParsedJson& problem : json.at("problems"))
    report.result_sets.push_back({problem_from(problem, previews, operations), {}});
  for (const ParsedJson& row : json.at("results")) {
    ResultSet& result_set = report.result_sets.at(row.at("problem"));
    Result& result = result_set.results.emplace_back(result_from(row, previews));
    const MethodDescriptor* method = registry.find_method(*result_set.problem.shape.operation, result.method);
    // An absent plugin's methods have the ids, and so the roles, of the default operation's.
    if (method == nullptr) method = registry.find_method(*registry.get_operations().front(), result.method);
    if (method != nullptr) result.role = method->role;
  }
  for (const ParsedJson& sweep : json.value("sweeps", ParsedJson::array()))
    report.sweeps.push_back(sweep_from(sweep, report.result_sets));
  for (const ParsedJson& trace : summary == nullptr ? json.value("traces", ParsedJson::array()) : ParsedJson::array())
    report.traces.push_back(std::make_shared<const MethodTrace>(parse_trace_json(trace, registry.get_operations())));
  report.presentation_text = json.value("talk", "");
  std::erase_if(report.result_sets, [](const ResultSet& result_set) { return result_set.results.empty(); });
  return report;
}

Report parse_report(const std::string& path, const ParsedJson& json, const BackendRegistry& registry,
                    ReportSummary* summary = nullptr) {
  if (json.is_discarded()) throw InputError("{}: not a result file: it is not JSON, or is cut short", path);
  if (!json.contains("format") || !json["format"].is_number_integer())
    throw InputError("{}: not a gpuworth result file", path);
  if (json["format"] > report_format) {
    throw InputError("{}: format {} is from a newer gpuworth; this one reads format {}", path, json["format"].dump(),
                     report_format);
  }
  try {
    require_report_within_limits(path, json);
    return report_from(json, registry, summary);
  } catch (const LimitError&) {
    throw;
  } catch (const UnknownOperationError& error) {
    throw InputError("{}: {}", path, error.what());
  } catch (const std::out_of_range&) {
    throw InputError("{}: the result file is damaged: it refers to a problem or a preview that it lacks", path);
  } catch (const std::exception& error) {
    std::string_view cause = error.what();
    if (cause.starts_with("[json.")) cause.remove_prefix(cause.find("] ") + 2);
    throw InputError("{}: the result file is damaged: {}", path, cause);
  }
}

/// Empties each preview's string, which a search skips many times faster than a JSON parser does.
std::string remove_preview_data(std::string_view text) {
  constexpr std::string_view key = R"("base64": ")";
  std::string kept;
  for (size_t start = text.find(key); start != std::string_view::npos; start = text.find(key)) {
    kept += text.substr(0, start + key.size());
    text.remove_prefix(start + key.size());
    const std::string_view data = text.substr(0, text.find('"'));
    if (!data.ends_with('\\')) text.remove_prefix(data.size());
  }
  return kept.append(text);
}

}  // namespace

ReportSummary parse_report_summary(const std::string& path, std::string_view text, const BackendRegistry& registry) {
  ReportSummary summary;
  summary.report = parse_report(path, parse_json_text(path, remove_preview_data(text)), registry, &summary);
  return summary;
}

Report read_report(const std::string& path, const BackendRegistry& registry) {
  return parse_report(path, parse_json_file(path, max_report_bytes), registry);
}

Report report_from_json(const std::string& path, std::string_view text, const BackendRegistry& registry) {
  return parse_report(path, parse_json_text(path, text), registry);
}

void require_replayable_size(const std::string& path, std::string_view text) {
  require_within_limit(path, "file size in bytes", text.size(), max_report_bytes);
  require_report_within_limits(path, parse_json_text(path, text));
}

}  // namespace gpuworth
