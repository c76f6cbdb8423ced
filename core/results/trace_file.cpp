#include "core/results/trace_file.h"

#include <algorithm>
#include <climits>

#include "core/base/error.h"
#include "core/results/report_file.h"
#include "core/results/shape_json.h"
#include "core/trace/hazard_text.h"
#include "core/trace/trace_json.h"

namespace gpuworth {
namespace {

Json make_hazards_json(const KernelTrace& trace, HazardKind kind) {
  Json list = Json::array();
  for (const Hazard& hazard : trace.hazards) {
    if (hazard.kind != kind) continue;
    Json entry = ParsedJson(hazard);
    entry["message"] = format_hazard(hazard);
    list.push_back(std::move(entry));
  }
  return list;
}

void require_valid(bool is_valid, std::string_view field) {
  if (!is_valid) throw InputError("a trace has invalid {}", field);
}

bool is_valid_step(const KernelTrace& trace, const TraceStep& step) {
  const auto is_inside = [&](size_t array, size_t offset, size_t size) {
    return array < trace.arrays.size() && offset < trace.arrays[array].byte_count &&
           size <= trace.arrays[array].byte_count - offset;
  };
  const auto is_valid_range = [&](const ArrayRange& range) { return is_inside(range.array, range.offset, range.size); };
  if (step.site >= trace.sites.size() || !std::ranges::all_of(step.group_ranges, is_valid_range)) return false;
  if (step.kind == StepKind::barrier) return step.offsets.empty();
  const auto is_valid_offset = [&](int64_t offset) {
    return offset == inactive_lane || is_inside(step.array, static_cast<size_t>(offset), 1);
  };
  return step.offsets.size() == warp_size && step.access_bytes > 0 && step.access_bytes <= max_access_bytes &&
         std::ranges::all_of(step.offsets, is_valid_offset) && std::ranges::max(step.offsets) != inactive_lane;
}

void require_valid_trace(const KernelTrace& trace) {
  require_valid(trace.arrays.size() <= max_trace_arrays, "arrays");
  for (const TracedArray& array : trace.arrays) {
    require_valid(array.name.size() <= max_trace_text_bytes && array.byte_count <= max_traced_array_bytes &&
                      array.element_bytes > 0 && array.element_bytes <= array.row_bytes &&
                      array.row_bytes <= array.byte_count,
                  "arrays");
  }
  require_valid(trace.sites.size() <= max_trace_steps, "sites");
  for (const SourceSite& site : trace.sites)
    require_valid(site.text.size() <= max_trace_text_bytes && site.file.size() <= PATH_MAX, "sites");
  require_valid(trace.steps.size() <= std::min(max_trace_steps, trace.total_step_count), "steps");
  size_t range_count = 0;
  for (const TraceStep& step : trace.steps) {
    range_count += step.group_ranges.size();
    require_valid(range_count <= max_trace_ranges && is_valid_step(trace, step), "steps");
  }
  require_valid(trace.hazards.size() <= max_trace_hazards, "hazards");
  for (const Hazard& hazard : trace.hazards) {
    const size_t line_count = hazard.kind == HazardKind::race ? 2 : 1;
    require_valid(hazard.lines.size() == line_count && hazard.accesses.size() == line_count &&
                      hazard.array.size() <= max_trace_text_bytes,
                  "hazards");
  }
}

}  // namespace

std::string format_explanation_json(const MethodTrace& trace, std::string_view requested_method) {
  const Shape& shape = trace.shape;
  Json json{{"format", report_format},     {"method", requested_method}, {"traced_method", trace.method},
            {"op", shape.operation->name}, {"size", format_size(shape)}, {"type", name_of(shape.type)},
            {"batch", shape.batch}};
  json.update(Json(ParsedJson(trace.kernel.counts)));
  json["races"] = make_hazards_json(trace.kernel, HazardKind::race);
  json["out_of_bounds"] = make_hazards_json(trace.kernel, HazardKind::out_of_bounds);
  json["divergent_barriers"] = make_hazards_json(trace.kernel, HazardKind::divergent_barrier);
  const ParsedJson kernel = trace.kernel;
  for (const char* key : {"is_complete", "group_size", "arrays", "sites", "total_step_count", "steps"})
    json[key] = kernel.at(key);
  return to_text(json);
}

Json make_trace_json(const MethodTrace& trace) {
  const Shape& shape = trace.shape;
  return {{"method", trace.method},
          {"op", shape.operation->name},
          {"type", name_of(shape.type)},
          {"m", shape.m},
          {"n", shape.n},
          {"k", shape.k},
          {"batch", shape.batch},
          {"shared_a", shape.shared_a},
          {"shared_b", shape.shared_b},
          {"kernel", Json(ParsedJson(trace.kernel))}};
}

MethodTrace parse_trace_json(const ParsedJson& json, Operations operations) {
  MethodTrace trace;
  json.at("method").get_to(trace.method);
  trace.shape = parse_shape_json(json, operations);
  json.at("kernel").get_to(trace.kernel);
  require_valid_trace(trace.kernel);
  return trace;
}

}  // namespace gpuworth
