#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/problem/shape.h"
#include "core/problem/table_options.h"

namespace gpuworth {

/// What generated inputs hold.
enum class Fill {
  standard,  ///< The sample image, floats uniform in [-1, 1), or u32 over the whole range.
  exact,     ///< Random pixels, or integers small enough that every f32 sum is exact.
  judge,     ///< The programming judge's matrices, from the two halves of the seed. Only for single square u32.
};

/// The numbers of a `--size`, in the order in which they are written.
using ProblemSize = std::vector<size_t>;

/// "3840x2160".
inline std::string format_size(const ProblemSize& size) {
  std::string text;
  for (const size_t length : size) text += (text.empty() ? "" : "x") + std::to_string(length);
  return text;
}

/// A problem as the user states it. It is small: each worker loads or generates the data itself.
struct Problem {
  const OperationDescriptor* operation = nullptr;
  std::vector<std::string> files{};
  std::optional<ProblemSize> size{};
  std::optional<ElementType> type{};
  size_t batch = 1;
  uint64_t seed = 1;
  Fill fill = Fill::standard;
  TableOptions table_options{};  ///< For each of `files` that is a text table.

  bool operator==(const Problem&) const = default;
};

}  // namespace gpuworth
