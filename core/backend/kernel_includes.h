#pragma once

#include "core/backend/source_map.h"

/// Expands a kernel's #include lines before any compiler sees it. So all dialects and the simulator resolve them alike,
/// a worker reads no kernel file, and a driver's cache of binaries notices a changed header.
namespace gpuworth {

struct ExpandedSource {
  std::string text;
  SourceMap map;
  std::vector<std::string> included_paths;  ///< With those that could not be read, which may appear later.

  bool operator==(const ExpandedSource&) const = default;
};

/// Throws `InputError`.
std::string read_kernel_source(const std::string& path);

/// `source` is the text of the file at `path`. An include that fails becomes an #error, since it may be in a branch
/// that the preprocessor skips.
ExpandedSource expand_includes(const std::string& path, const std::string& source);

/// Replaces comments with spaces, and keeps their line breaks.
std::string blank_comments(std::string text);

}  // namespace gpuworth
