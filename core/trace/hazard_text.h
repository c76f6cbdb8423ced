#pragma once

#include "core/backend/compiler_log.h"
#include "core/trace/trace.h"

namespace gpuworth {

/// "data race on tile between the store at line 10 and the load at line 13".
std::string format_hazard(const Hazard& hazard);
/// Converts the lines of a hazard in an expanded source to those of the user's files.
Hazard locate_hazard(Hazard hazard, const SourceMap& map);
/// One message for each line that has a hazard, in the order of the lines. `hazards` are in the expanded source.
std::vector<Diagnostic> make_hazard_diagnostics(const std::vector<Hazard>& hazards, const SourceMap& map);

}  // namespace gpuworth
