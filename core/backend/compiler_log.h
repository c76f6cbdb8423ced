#pragma once

#include <string>
#include <vector>

#include "core/backend/source_map.h"

namespace gpuworth {

/// An error at a line of the user's file. They travel as text, one "line 3: message" to a line.
struct Diagnostic {
  size_t line;  ///< 0 if it has none.
  std::string message;

  bool operator==(const Diagnostic&) const = default;
};

/// Rewrites the log of any of the kernel compilers in that form.
std::string normalize_compiler_log(std::string_view log);
std::vector<Diagnostic> parse_diagnostics(std::string_view normalized_log);

/// A fault in an included file is at the line of the kernel's #include, with "common.h:12: " before its message.
Diagnostic make_diagnostic(const SourceLocation& location, const std::string& message);
/// Rewrites a normalized log of an expanded source with `make_diagnostic`.
std::string locate_diagnostics(std::string_view normalized_log, const SourceMap& map);

}  // namespace gpuworth
