#pragma once

#include <map>

#include "backends/dsl/memory_writer.h"

namespace gpuworth::portable {

/// The statements of a generated kernel, and what they need around them.
struct Body {
  std::string text;
  std::map<std::string, std::string> functions;  ///< Definitions, by name.
  std::set<Builtin> builtins;
  std::set<size_t> checked_arrays;
  std::string shuffle_array;  ///< The shared array through which OpenCL and GLSL emulate shuffles, if there are any.
  /// GLSL gets its 0.0 from a uniform, since llvmpipe folds 0 * infinity to 0 even where it is `precise`.
  bool uses_zero = false;
};

/// Innermost loops do `unrolled` bodies a turn.
Body write_body(const Plan& plan, Dialect dialect, Names& names, MemoryWriter& memory, size_t unrolled);

}  // namespace gpuworth::portable
