#include <fmt/format.h>

#include "app/cli/commands/commands.h"
#include "app/cli/output_options.h"
#include "app/cli/terminal/table.h"
#include "app/cli/terminal/terminal.h"
#include "core/base/output_path.h"
#include "core/operations/problem_shape.h"
#include "core/results/trace_file.h"
#include "core/trace/hazard_text.h"
#include "core/trace/trace_shapes.h"

namespace gpuworth {
namespace {

/// A --size is traced as it is. Any other problem is reduced.
Shape select_explained_shape(const Options& options) {
  const Problem problem = options.get_problem();
  const Shape shape =
      problem.files.empty() ? get_generated_shape(problem) : open_client(options)->describe_problem(problem).shape;
  if (!problem.size || options.preset != nullptr) return reduce_to_trace_shape(shape);
  require_traceable_shape(shape);
  return shape;
}

std::string format_global_memory_table(const TraceCounts& counts) {
  Table table({"global memory", ">requests", ">sectors", ">sectors/request"});
  const auto add_row = [&](const char* name, size_t request_count, size_t sector_count) {
    if (request_count == 0) return;
    table.add({name, format_count(request_count), format_count(sector_count),
               format_number(static_cast<double>(sector_count) / static_cast<double>(request_count))});
  };
  add_row("loads", counts.global_load_requests, counts.global_load_sectors);
  add_row("stores", counts.global_store_requests, counts.global_store_sectors);
  add_row("atomics", counts.global_atomic_requests, counts.global_atomic_sectors);
  return table.text();
}

std::string format_explanation(const MethodTrace& trace, const std::string& requested_method) {
  const TraceCounts& counts = trace.kernel.counts;
  std::string text = fmt::format("{}, {}", format_problem_title(trace.shape), trace.method);
  if (trace.method != requested_method) text += fmt::format(" (the OpenCL counterpart of {})", requested_method);
  text += fmt::format(", in work-groups of {}\n\n{}\n", format_count(trace.kernel.group_size, "thread"),
                      format_global_memory_table(counts));
  text +=
      fmt::format("global memory: {} moved, {} used\n", format_count(counts.get_sector_count() * sector_bytes, "byte"),
                  format_count(counts.global_bytes_used));
  text += fmt::format("shared memory: {}, {}, {}\n", format_count(counts.shared_requests, "request"),
                      format_count(counts.shared_bank_conflicts, "bank conflict"),
                      format_count(counts.barriers, "barrier"));
  if (trace.kernel.hazards.empty()) text += "no data race or out-of-bounds access at this size\n";
  for (const Hazard& hazard : trace.kernel.hazards) {
    text += format_hazard(hazard) + '\n';
    for (size_t index = 0; index < hazard.generated_lines.size(); ++index) {
      if (index == 0 || hazard.lines[index] != hazard.lines[0])
        text += fmt::format("{:>6} | {}\n", hazard.lines[index], hazard.generated_lines[index]);
    }
  }
  if (!trace.kernel.is_complete) text += "the simulation stopped early, so the counts are partial\n";
  return text;
}

}  // namespace

ExitCode explain_command(const Options& options) {
  require_problem(options, "explain");
  const std::vector<std::string> named_methods = options.get_named_methods();
  if (named_methods.size() != 1 || named_methods.front() == auto_method)
    throw InputError("explain traces one method: give one --method, such as opencl/naive, or one --kernel");
  const std::string& requested_method = named_methods.front();
  const BackendRegistry& registry = *options.registry;
  const OperationDescriptor& operation = *options.get_problem().operation;
  registry.require_method(operation, requested_method);

  const auto method = find_traceable_method(registry, operation, requested_method);
  if (!method) throw MethodError(Status::unsupported, "{}", method.error());
  const MethodTrace trace = trace_method(registry, **method, select_explained_shape(options), was_interrupted);
  require_result_files_replaceable(options, make_output_guard(options));
  if (options.json_path) deliver(*options.json_path, format_explanation_json(trace, requested_method));
  if (options.json_path != standard_output_path) print(format_explanation(trace, requested_method));
  return ExitCode::success;
}

}  // namespace gpuworth
