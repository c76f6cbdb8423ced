#include "app/session/snapshot.h"

#include <algorithm>

namespace gpuworth {

std::optional<size_t> Snapshot::find_row(const MethodConfig& config) const {
  const bool is_auto = config.method == auto_method;
  const MethodConfig& resolved = is_auto ? auto_selection.config : config;
  auto row = std::ranges::find(rows, resolved);
  if (row == rows.end()) row = std::ranges::find(rows, resolved.method, &MethodConfig::method);
  if (row != rows.end()) return row - rows.begin();
  // A scene need not have the method that `auto` would take.
  return is_auto && !resolved.method.empty() && !rows.empty() ? std::optional<size_t>(0) : std::nullopt;
}

}  // namespace gpuworth
