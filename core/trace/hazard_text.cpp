#include "core/trace/hazard_text.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace gpuworth {
namespace {

std::string format_hazard_line(const Hazard& hazard, size_t index) {
  return format_source_line(index < hazard.files.size() ? hazard.files[index] : "", hazard.lines[index]);
}

std::string format_hazard_at_line(const Hazard& hazard, size_t index) {
  if (hazard.kind == HazardKind::divergent_barrier) return "not every thread of the work-group reaches this barrier";
  const std::string_view access = name_of(hazard.accesses[index]);
  if (hazard.kind == HazardKind::out_of_bounds)
    return fmt::format("out-of-bounds {} at byte {} of {}", access, hazard.offset, hazard.array);
  return fmt::format("data race on {}: this {} and another thread's {} at {}", hazard.array, access,
                     name_of(hazard.accesses[1 - index]), format_hazard_line(hazard, 1 - index));
}

std::string format_hazard_accesses(const Hazard& hazard) {
  if (hazard.kind == HazardKind::divergent_barrier)
    return fmt::format("not every thread of the work-group reaches the barrier at {}", format_hazard_line(hazard, 0));
  if (hazard.kind == HazardKind::out_of_bounds) {
    return fmt::format("out-of-bounds {} at {}, at byte {} of {}", name_of(hazard.accesses[0]),
                       format_hazard_line(hazard, 0), hazard.offset, hazard.array);
  }
  return fmt::format("data race on {} between the {} at {} and the {} at {}", hazard.array, name_of(hazard.accesses[0]),
                     format_hazard_line(hazard, 0), name_of(hazard.accesses[1]), format_hazard_line(hazard, 1));
}

}  // namespace

std::string format_hazard(const Hazard& hazard) {
  std::string text = format_hazard_accesses(hazard);
  if (hazard.generated_lines.empty()) return text;
  return fmt::format("{}, in the generated source of pass {}", text, hazard.launch_index + 1);
}

Hazard locate_hazard(Hazard hazard, const SourceMap& map) {
  for (size_t& line : hazard.lines) {
    const SourceLocation location = map.locate_line(line);
    line = location.line;
    hazard.files.push_back(location.file);
  }
  if (std::ranges::all_of(hazard.files, [](const std::string& file) { return file.empty(); })) hazard.files.clear();
  return hazard;
}

std::vector<Diagnostic> make_hazard_diagnostics(const std::vector<Hazard>& hazards, const SourceMap& map) {
  std::vector<Diagnostic> diagnostics;
  std::set<size_t> reported_lines;
  for (const Hazard& hazard : hazards) {
    for (size_t index = 0; index < hazard.lines.size(); ++index) {
      if (!reported_lines.insert(hazard.lines[index]).second) continue;
      diagnostics.push_back(make_diagnostic(map.locate_line(hazard.lines[index]),
                                            format_hazard_at_line(locate_hazard(hazard, map), index)));
    }
  }
  std::ranges::sort(diagnostics, {}, &Diagnostic::line);
  return diagnostics;
}

}  // namespace gpuworth
