#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/problem/shape.h"
#include "core/problem/source.h"

namespace gpuworth {

/// A problem's input arrays, opened or generated but not yet copied into a method's memory.
struct Inputs {
  Shape shape;
  std::vector<Source> sources;        ///< One for each input array.
  std::vector<std::string> warnings;  ///< What loading changed, such as rounding.
  std::optional<uint64_t> seed{};     ///< Set if the inputs are generated.
};

}  // namespace gpuworth
