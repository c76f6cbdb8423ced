#include "core/backend/source_map.h"

#include <fmt/core.h>

#include <algorithm>

namespace gpuworth {

SourceLocation SourceMap::locate_line(size_t expanded_line) const {
  const auto next_span = std::ranges::upper_bound(spans, expanded_line, {}, &Span::first_expanded_line);
  if (next_span == spans.begin()) return {"", expanded_line, expanded_line};
  const Span& span = *std::prev(next_span);
  SourceLocation location = span.first_location;
  location.line += expanded_line - span.first_expanded_line;
  if (location.file.empty()) location.kernel_line = location.line;
  return location;
}

std::string format_source_line(const std::string& file, size_t line) {
  return file.empty() ? fmt::format("line {}", line) : fmt::format("{}:{}", file, line);
}

}  // namespace gpuworth
