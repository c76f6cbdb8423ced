#include "core/trace/race_check.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/backend/backend_descriptor.h"
#include "core/base/error.h"
#include "core/trace/hazard_text.h"
#include "core/trace/simulator.h"
#include "core/trace/trace_shapes.h"

namespace gpuworth {
namespace {

/// For each shape. It covers several passes of a 128x128 register-tiled kernel.
constexpr size_t max_race_check_instructions = 2'000'000;
constexpr size_t max_hazards_in_summary = 3;

RaceCheck make_skipped_check(std::string_view reason) {
  return {RaceCheckStatus::skipped, fmt::format("not checked for data races: {}", reason.substr(0, reason.find('\n')))};
}

RaceCheck make_failed_check(const std::vector<Hazard>& hazards, const Shape& shape, const SourceMap& map) {
  std::vector<std::string> descriptions(std::min(hazards.size(), max_hazards_in_summary));
  std::ranges::transform(std::span(hazards).first(descriptions.size()), descriptions.begin(),
                         [&](const Hazard& hazard) { return format_hazard(locate_hazard(hazard, map)); });
  return {RaceCheckStatus::failed,
          fmt::format("{} (simulated on {})", fmt::join(descriptions, "; "), format_problem_title(shape)),
          make_hazard_diagnostics(hazards, map)};
}

RaceCheck simulate_race_check(const BackendDescriptor& backend, const MethodDescriptor& method, ElementType type) {
  const std::vector<Shape> shapes = get_race_check_shapes(*method.operation, type);
  SimulationRequest request{{}, true, false, max_race_check_instructions};
  for (const Shape& shape : shapes) request.recordings.push_back(backend.record_launches(method, shape));
  const std::vector<KernelTrace> traces = simulate_launches(request);

  const KernelTrace& last = traces.back();
  if (!last.hazards.empty()) return make_failed_check(last.hazards, shapes[traces.size() - 1], method.user_source_map);
  if (!last.error.empty())
    return make_skipped_check("in Oclgrind, " + locate_diagnostics(last.error, method.user_source_map));
  const size_t partial_count = std::ranges::count(traces, false, &KernelTrace::is_complete);
  if (partial_count == traces.size()) {
    return make_skipped_check(
        fmt::format("it runs for over {} on every shape", format_count(max_race_check_instructions, "instruction")));
  }
  return {RaceCheckStatus::passed,
          fmt::format("no data race or out-of-bounds access on {}{}", format_count(shapes.size(), "small shape"),
                      partial_count == 0 ? "" : fmt::format(", {} of them simulated in part", partial_count))};
}

}  // namespace

RaceCheck check_for_races(const BackendDescriptor& backend, const MethodDescriptor& method, ElementType type) {
  if (backend.record_launches == nullptr) return make_skipped_check("only OpenCL kernels can be simulated");
  thread_local std::tuple<const OperationDescriptor*, ElementType, std::optional<std::string>, SourceMap> cached_key;
  thread_local RaceCheck cached_check;
  const std::tuple key(method.operation, type, method.user_source, method.user_source_map);
  if (key == cached_key) return cached_check;
  try {
    cached_check = simulate_race_check(backend, method, type);
  } catch (const MethodError& error) {
    cached_check = make_skipped_check(error.what());
  }
  cached_key = key;
  return cached_check;
}

}  // namespace gpuworth
