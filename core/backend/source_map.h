#pragma once

#include <string>
#include <vector>

namespace gpuworth {

/// A line of a user's kernel, or of a file that it includes.
struct SourceLocation {
  std::string file;  ///< Relative to the kernel's directory. Empty for the kernel's own file.
  size_t line = 0;
  size_t kernel_line = 0;  ///< In the kernel's own file: `line`, or that of the #include that leads to `file`.

  bool operator==(const SourceLocation&) const = default;
};

/// Maps the lines of a source whose includes are expanded back to their files. The default maps each line to itself.
struct SourceMap {
  /// Consecutive lines of one file, up to the next span.
  struct Span {
    size_t first_expanded_line = 0;
    SourceLocation first_location;

    bool operator==(const Span&) const = default;
  };
  std::vector<Span> spans;

  [[nodiscard]] SourceLocation locate_line(size_t expanded_line) const;
  bool operator==(const SourceMap&) const = default;
};

/// "line 12", or "common.h:12" if `file` is not empty.
std::string format_source_line(const std::string& file, size_t line);

}  // namespace gpuworth
