#pragma once

#include "app/session/explain_state.h"
#include "core/operations/operation_descriptor.h"
#include "core/trace/trace.h"

/// The Explain view's sentences, all derived from traces.
namespace gpuworth {

/// A hazard if there is one, and otherwise the largest difference between the counts. Empty while a pane is pending.
std::string format_explain_headline(const std::vector<ExplainPane>& panes);
/// "Load from A: adjacent threads are 256 bytes apart".
std::string format_step_description(const KernelTrace& trace, const TraceStep& step);
/// "opencl/naive and opencl/tuned, playing", for the window's title.
std::string format_explain_status(const ExplainState& explain);

/// The bytes of `site.text` that make the access. The compiler gives only a column: an assignment's operator, or else
/// the start of the expression.
Range find_expression_range(const SourceSite& site);

}  // namespace gpuworth
