#pragma once

#include <fmt/core.h>

#include <bit>
#include <cmath>
#include <cstdint>

#include "core/base/units.h"
#include "core/io/matrix/matrix_file.h"

/// How a number in a file becomes an f32 or a u32.
namespace gpuworth {

template <class Number>
bool fits(Number value, ElementType type) {
  if (type == ElementType::u32) return value >= 0 && value <= UINT32_MAX && value == static_cast<uint32_t>(value);
  return !std::isinf(static_cast<float>(value)) || std::isinf(value);
}

template <class Number>
bool is_rounded(Number value, ElementType type) {
  return type == ElementType::f32 && std::islessgreater(static_cast<Number>(static_cast<float>(value)), value);
}

template <class Number>
uint32_t element_bits(Number value, ElementType type) {
  if (type == ElementType::f32) return std::bit_cast<uint32_t>(static_cast<float>(value));
  const auto wide = static_cast<double>(value);
  return fits(wide, type) ? static_cast<uint32_t>(wide) : 0;
}

constexpr const char* does_not_fit(ElementType type) {
  return type == ElementType::u32 ? "does not fit u32, which holds whole numbers from 0 to 4294967295"
                                  : "does not fit f32";
}

inline void note_rounding(Notices& notices, const std::string& name, size_t rounded, size_t count) {
  if (rounded == 0) return;
  notices.push_back(
      fmt::format("{}: rounded {} of {} to f32", name, format_count(rounded), format_count(count, "value")));
}

}  // namespace gpuworth
