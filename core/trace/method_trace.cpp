#include "core/trace/method_trace.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/trace/hazard_text.h"
#include "core/trace/source_line.h"

namespace gpuworth {
namespace {

/// Ends an infinite loop within seconds, and lets a plain kernel finish.
size_t get_trace_instruction_limit(const Shape& shape) {
  const size_t output_count = describe_arrays(shape).outputs.front().extent.elements();
  return 10'000'000 + 40 * output_count * count_terms_per_output(shape) + 100 * count_total_bytes(shape);
}

}  // namespace

const BackendDescriptor* find_traceable_backend(const BackendRegistry& registry) {
  const auto backends = registry.get_backends();
  const auto found =
      std::ranges::find_if(backends, [](const BackendDescriptor& one) { return one.record_launches != nullptr; });
  return found == backends.end() ? nullptr : &*found;
}

std::expected<const MethodDescriptor*, std::string> find_traceable_method(const BackendRegistry& registry,
                                                                          const OperationDescriptor& operation,
                                                                          std::string_view id) {
  const auto make_error = [&](std::string_view reason) { return std::unexpected(fmt::format("{} {}", id, reason)); };
  const BackendDescriptor* own_backend = registry.find_backend(id);
  if (own_backend != nullptr && own_backend->is_host)
    return make_error("runs on the CPU, so it has no GPU kernel to trace");
  if (const BackendDescriptor* traceable_backend = find_traceable_backend(registry)) {
    std::string traced_id(id);
    if (own_backend != nullptr) traced_id.replace(0, own_backend->name.size(), traceable_backend->name);
    for (const MethodDescriptor& method : traceable_backend->methods) {
      if (method.operation != &operation || method.id != traced_id) continue;
      if (method.role == MethodRole::vendor) return make_error("is a vendor library, whose kernels cannot be traced");
      return &method;
    }
  }
  return make_error(is_user_method_id(id) ? "is not an OpenCL kernel that was given with --kernel"
                                          : "has no OpenCL counterpart to trace");
}

MethodTrace trace_method(const BackendRegistry& registry, const MethodDescriptor& method, const Shape& shape,
                         const SimulationCancellation& is_cancelled) {
  SimulationRequest request;
  request.recordings.push_back(method.record_launches
                                   ? method.record_launches(shape, is_cancelled)
                                   : find_traceable_backend(registry)->record_launches(method, shape));
  request.max_instruction_count = get_trace_instruction_limit(shape);
  KernelTrace trace = std::move(simulate_launches(request, is_cancelled).front());
  const SourceMap& map = method.user_source_map;
  if (!trace.error.empty()) throw MethodError(Status::failed, "{}", locate_diagnostics(trace.error, map));
  if (!trace.is_complete && trace.hazards.empty()) {
    throw MethodError(Status::timeout, "the kernel was still running after {} in the simulator",
                      format_count(request.max_instruction_count, "instruction"));
  }
  for (Hazard& hazard : trace.hazards) {
    hazard = locate_hazard(hazard, map);
    if (!method.generate_source) continue;
    const std::string& source = request.recordings.front().launches.at(hazard.launch_index).source.text;
    for (const size_t line : hazard.lines) {
      std::string& text = hazard.generated_lines.emplace_back(get_source_line(source, line));
      text.erase(0, text.find_first_not_of(' '));
    }
  }
  for (SourceSite& site : trace.sites) {
    const SourceLocation location = map.locate_line(site.line);
    site.line = location.line;
    site.file = location.file;
  }
  return {method.id, shape, std::move(trace)};
}

}  // namespace gpuworth
