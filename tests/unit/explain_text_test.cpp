#include "app/session/explain_text.h"

#include <gtest/gtest.h>

#include "core/operations/problem_shape.h"
#include "core/trace/method_trace.h"
#include "core/trace/trace_shapes.h"
#include "tests/support/test_registry.h"

namespace gpuworth {
namespace {

/// `marker` is the text at the compiler's column.
std::string get_highlighted_expression(const std::string& line, std::string_view marker) {
  const Range range = find_expression_range({1, line.find(marker) + 1, line});
  return line.substr(range.offset, range.size);
}

TEST(ExplainText, HighlightsTheExpressionAtTheCompilersColumn) {
  EXPECT_EQ(get_highlighted_expression("sum += a[p] * b[(size_t)p * n];", "b["), "b[(size_t)p * n]");
  EXPECT_EQ(get_highlighted_expression("if (x) tile[y][i[0]] = 1;", "= 1"), "tile[y][i[0]]");
  EXPECT_EQ(get_highlighted_expression("((global T4*)c)[i] += v;", "+="), "((global T4*)c)[i]");
  EXPECT_EQ(get_highlighted_expression("x = ok ? *(global T4*)from : 0;", "*("), "*(global T4*)from");
  EXPECT_EQ(get_highlighted_expression("atomic_inc(&bins[v]);", "atomic"), "atomic_inc(&bins[v])");
  EXPECT_EQ(find_expression_range({1, 99, "a[0]"}), Range{});
}

ExplainPane make_counted_pane(const std::string& method, TraceCounts counts) {
  MethodTrace trace{method, {}, {}};
  trace.kernel.counts = counts;
  return {method, std::make_shared<const MethodTrace>(trace)};
}

TEST(ExplainText, TheHeadlineNamesTheFirstCountThatDiffers) {
  const ExplainPane base = make_counted_pane("x", {.global_load_requests = 10, .global_load_sectors = 40});
  const auto compare_with_base = [&](TraceCounts counts) {
    return format_explain_headline({base, make_counted_pane("y", counts)});
  };
  EXPECT_EQ(compare_with_base({.global_load_requests = 5, .global_load_sectors = 100}),
            "y moves 2.5× as many sectors as x");
  EXPECT_EQ(compare_with_base({.global_load_requests = 5, .global_load_sectors = 40}),
            "x makes 2.0× as many global memory requests as y");
  EXPECT_EQ(compare_with_base({.global_load_requests = 10, .global_load_sectors = 40, .shared_bank_conflicts = 7}),
            "y has 7 bank conflicts, and x none");
  EXPECT_EQ(format_explain_headline({base, base}), "Both move about 40 sectors in about 10 requests");
  EXPECT_EQ(format_explain_headline({base, {"pending"}}), "");
}

TEST(TraceShapes, EverySizeOfEveryOperationReducesToATraceableShape) {
  for (const OperationDescriptor* operation : get_test_registry().get_operations()) {
    for (const ProblemSize& size : operation->size_steps) {
      Shape shape = make_shape(*operation, size);
      shape.batch = operation->supports_batch ? 6'291'456 : 1;
      const Shape reduced = reduce_to_trace_shape(shape);
      EXPECT_NO_THROW(require_traceable_shape(reduced)) << format_problem_title(shape);
      EXPECT_EQ(reduce_to_trace_shape(reduced), reduced);
    }
  }
}

}  // namespace
}  // namespace gpuworth
