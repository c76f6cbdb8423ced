#pragma once

#include <algorithm>
#include <span>

namespace gpuworth {

/// Every output has this many bytes on each side that no method may write.
constexpr size_t guard_bytes = 4096;

constexpr size_t with_guards(size_t bytes) { return bytes + 2 * guard_bytes; }

inline std::span<std::byte> between_guards(std::span<std::byte> guarded) {
  return guarded.subspan(guard_bytes, guarded.size() - 2 * guard_bytes);
}

inline bool guards_equal(std::span<const std::byte> guarded, std::byte pattern) {
  const auto intact = [&](std::byte value) { return value == pattern; };
  return std::ranges::all_of(guarded.first(guard_bytes), intact) &&
         std::ranges::all_of(guarded.last(guard_bytes), intact);
}

}  // namespace gpuworth
