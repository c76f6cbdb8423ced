#pragma once

#include "app/ui/views/views.h"
#include "core/trace/trace.h"

namespace gpuworth {

void draw_explain_page(const View& view, Box box);

/// The step that a pane is at.
struct TraceCursor {
  const KernelTrace& trace;
  size_t step_index;
  float phase;    ///< From 0 to 1 through the step, for the data that moves along the lines.
  Colour colour;  ///< Of the step's accesses.

  [[nodiscard]] const TraceStep& get_step() const { return trace.steps[step_index]; }
};

/// The global arrays, the warp's threads below them, and then the shared arrays, with the step's accesses.
void draw_trace_arrays(const Canvas& canvas, Box box, const TraceCursor& cursor);
/// The step's sectors with their used bytes, or the words that each bank serves.
void draw_request_detail(const Canvas& canvas, Box box, const TraceCursor& cursor);

}  // namespace gpuworth
