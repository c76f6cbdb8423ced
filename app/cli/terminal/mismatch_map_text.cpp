#include "app/cli/terminal/mismatch_map_text.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/operations/mismatch_map.h"

namespace gpuworth {

std::string format_mismatch_map(const Preview& map) {
  const size_t rows = std::min<size_t>(map.rows, 16);
  const size_t columns = std::min<size_t>(map.columns, 64);
  std::vector<double> worst(rows * columns);
  for (size_t cell = 0; cell < map.cells.size(); ++cell) {
    double& place = worst[cell / map.columns * rows / map.rows * columns + cell % map.columns * columns / map.columns];
    place = std::max(place, map.value(cell));
  }

  std::string text =
      fmt::format("The output, {}: . is right, x has wrong elements, and @ has the first.", to_string(map.source));
  for (size_t cell = 0; cell < worst.size(); ++cell) {
    if (cell % columns == 0) text += "\n  ";
    text += worst[cell] == 0 ? '.' : worst[cell] == reported_mismatch_value ? '@' : 'x';
  }
  return text;
}

}  // namespace gpuworth
