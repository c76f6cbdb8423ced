#include "app/session/explain_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/trace/hazard_text.h"
#include "core/trace/method_trace.h"

namespace gpuworth {
namespace {

/// Counts that are closer than this are called about equal.
constexpr double min_reported_count_ratio = 1.1;

std::string format_trace_comparison(const MethodTrace& left, const MethodTrace& right) {
  struct Measure {
    std::string_view verb;
    std::string_view noun;
    size_t (*get_count)(const TraceCounts&);
  };
  constexpr std::array<Measure, 3> measures{
      {{"moves", "sectors", [](const TraceCounts& counts) { return counts.get_sector_count(); }},
       {"makes", "global memory requests", [](const TraceCounts& counts) { return counts.get_request_count(); }},
       {"has", "bank conflicts", [](const TraceCounts& counts) { return counts.shared_bank_conflicts; }}}};
  for (const auto& [verb, noun, get_count] : measures) {
    const bool is_left_larger = get_count(left.kernel.counts) > get_count(right.kernel.counts);
    const MethodTrace& larger = is_left_larger ? left : right;
    const MethodTrace& smaller = is_left_larger ? right : left;
    const size_t large_count = get_count(larger.kernel.counts);
    const size_t small_count = get_count(smaller.kernel.counts);
    if (large_count == 0) continue;
    if (small_count == 0)
      return fmt::format("{} {} {} {}, and {} none", larger.method, verb, format_count(large_count), noun,
                         smaller.method);
    const double ratio = static_cast<double>(large_count) / static_cast<double>(small_count);
    if (ratio >= min_reported_count_ratio)
      return fmt::format("{} {} {} as many {} as {}", larger.method, verb, format_ratio(ratio), noun, smaller.method);
  }
  return fmt::format("Both move about {} in about {}", format_count(left.kernel.counts.get_sector_count(), "sector"),
                     format_count(left.kernel.counts.get_request_count(), "request"));
}

std::string format_access_pattern(const TraceStep& step) {
  std::vector<int64_t> offsets = step.offsets;
  std::erase(offsets, inactive_lane);
  if (offsets.size() == 1) return "one thread is active";
  const std::string threads = format_count(offsets.size(), "thread");
  const std::set addresses(offsets.begin(), offsets.end());
  if (addresses.size() == 1) return threads + " access the same address";
  std::set<int64_t> strides;
  for (size_t lane = 1; lane < offsets.size(); ++lane) strides.insert(std::abs(offsets[lane] - offsets[lane - 1]));
  if (addresses.size() < offsets.size()) return fmt::format("{} share {} addresses", threads, addresses.size());
  if (strides.size() > 1) {
    const size_t range_count = std::ranges::count_if(addresses, [&](int64_t address) {
      return !addresses.contains(address + static_cast<int64_t>(step.access_bytes));
    });
    return fmt::format("{} access {}", threads, format_count(range_count, "contiguous range"));
  }
  const auto stride = static_cast<size_t>(*strides.begin());
  if (stride == step.access_bytes) return fmt::format("adjacent threads access adjacent {}-byte words", stride);
  return fmt::format("adjacent threads are {} apart", format_count(stride, "byte"));
}

bool is_identifier_character(unsigned char character) { return std::isalnum(character) != 0 || character == '_'; }

/// The start of the operand that ends before `end`.
size_t find_operand_start(std::string_view text, size_t end) {
  size_t start = end;
  for (int depth = 0; start > 0; --start) {
    const char character = text[start - 1];
    if (character == ']' || character == ')') ++depth;
    if (depth == 0 && !is_identifier_character(character) && character != '.' && character != '*') break;
    if (character == '[' || character == '(') --depth;
  }
  return start;
}

/// The end of the operand that starts at `start`.
size_t find_operand_end(std::string_view text, size_t start) {
  size_t end = start + (text[start] == '*' ? 1 : 0);
  for (int depth = 0; end < text.size(); ++end) {
    const char character = text[end];
    if (character == '[' || character == '(') ++depth;
    if (depth == 0 && !is_identifier_character(character) && character != '.') break;
    if (character == ']' || character == ')') --depth;
  }
  return end;
}

}  // namespace

std::string format_explain_headline(const std::vector<ExplainPane>& panes) {
  if (std::ranges::any_of(panes, &ExplainPane::is_pending)) return {};
  std::vector<const MethodTrace*> traces;
  for (const ExplainPane& pane : panes) {
    if (!pane.trace) continue;
    if (!pane.trace->kernel.hazards.empty())
      return fmt::format("{}: {}", pane.trace->method, format_hazard(pane.trace->kernel.hazards.front()));
    traces.push_back(pane.trace.get());
  }
  if (traces.empty()) return {};
  if (traces.size() == 2) return format_trace_comparison(*traces[0], *traces[1]);
  const TraceCounts& counts = traces[0]->kernel.counts;
  return fmt::format("{} moves {} in {}", traces[0]->method, format_count(counts.get_sector_count(), "sector"),
                     format_count(counts.get_request_count(), "request"));
}

std::string format_step_description(const KernelTrace& trace, const TraceStep& step) {
  if (step.kind == StepKind::barrier)
    return fmt::format("The warp waits for its work-group of {}", format_count(trace.group_size, "thread"));
  const char* action = std::array{"Load from", "Store to", "Atomic on"}.at(static_cast<size_t>(step.kind));
  return fmt::format("{} {}: {}", action, trace.arrays[step.array].name, format_access_pattern(step));
}

std::string format_explain_status(const ExplainState& explain) {
  if (explain.panes.empty() || std::ranges::any_of(explain.panes, &ExplainPane::is_pending)) return "tracing";
  std::vector<std::string> descriptions;
  descriptions.reserve(explain.panes.size());
  for (const ExplainPane& pane : explain.panes) {
    const bool has_hazard = pane.trace && !pane.trace->kernel.hazards.empty();
    descriptions.push_back(pane.method + (!pane.trace ? " (no trace)" : has_hazard ? " (wrong)" : ""));
  }
  return fmt::format("{}, {}", fmt::join(descriptions, " and "),
                     explain.is_playing ? "playing" : fmt::format("step {}", explain.start_step + 1));
}

Range find_expression_range(const SourceSite& site) {
  const std::string_view text = site.text;
  if (site.column == 0 || site.column > text.size()) return {};
  const size_t index = site.column - 1;
  const size_t operator_end = std::min(text.find_first_not_of("+-*/%&|^<>", index), text.size() - 1);
  if (text[operator_end] != '=') return {index, find_operand_end(text, index) - index};
  const size_t end = text.substr(0, index).find_last_not_of(' ') + 1;
  const size_t start = find_operand_start(text, end);
  return {start, end - start};
}

}  // namespace gpuworth
