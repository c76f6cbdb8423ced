#pragma once

#include "core/base/json_limits.h"
#include "core/results/json.h"
#include "core/trace/method_trace.h"

/// Traces in JSON. docs/explain.md and docs/results.md describe the keys.
namespace gpuworth {

/// The output of `gpuworth explain --json`. `requested_method` differs from the trace's if that is its counterpart.
std::string format_explanation_json(const MethodTrace& trace, std::string_view requested_method);

/// An entry of a result file's `traces`.
Json make_trace_json(const MethodTrace& trace);
/// Throws `InputError`, or a JSON exception, unless the trace is within its limits and all its indices are valid.
MethodTrace parse_trace_json(const ParsedJson& json, Operations operations);

}  // namespace gpuworth
