#pragma once

#include <string_view>

#include "core/base/error.h"
#include "core/base/units.h"

namespace gpuworth {

/// A file exceeds one of the limits in docs/files.md.
class LimitError : public InputError {
 public:
  using InputError::InputError;
};

/// Throws `LimitError` if `count` > `limit`. `quantity` names what was counted, such as "scene count".
inline void require_within_limit(std::string_view path, std::string_view quantity, size_t count, size_t limit) {
  if (count > limit) throw LimitError("{}: the {} is past the limit of {}", path, quantity, format_count(limit));
}

}  // namespace gpuworth
