#pragma once

#include <string>

namespace gpuworth {

/// The language in which a device compiles kernels at run time.
enum class Dialect { cuda, opencl, glsl };

struct KernelSource {
  std::string entry;  ///< The kernel's function. In GLSL, where that is `main`, it only names the shader in errors.
  std::string text;   ///< GLSL has no #version line, which the device supplies.
  std::string preamble{};  ///< Compiled before `text`, whose first line still counts as line 1.

  [[nodiscard]] std::string get_full_text() const { return preamble + "\n#line 1\n" + text; }
  bool operator==(const KernelSource&) const = default;
};

}  // namespace gpuworth
