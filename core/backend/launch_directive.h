#pragma once

#include <array>
#include <optional>
#include <string>

#include "core/operations/operation_descriptor.h"

namespace gpuworth {

/// How to launch a user's kernel, from its line `// gpuworth: matmul, group 256, tile 16x16`.
struct LaunchDirective {
  std::optional<std::string> operation_name;
  size_t group_width = 256;
  bool has_explicit_group = false;     ///< If not, `group_width` is reduced to what the device allows.
  std::optional<size_t> group_height;  ///< Makes the launch 2-D, as in `group 16x16`.
  std::optional<size_t> items_per_thread;
  std::optional<std::array<size_t, 2>> tile;  ///< The rows and columns of the output that one group covers.
};

/// Throws `MethodError`, worded as a compiler's error is, for a word that is neither a keyword nor in `operations`.
LaunchDirective parse_launch_directive(std::string_view source, Operations operations);

}  // namespace gpuworth
