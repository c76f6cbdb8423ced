#include "core/base/units.h"

#include <fmt/core.h>

#include <cmath>

namespace gpuworth {

std::string format_number(double value) {
  if (value >= 99.95 && value < 1e18) return format_count(std::llround(value));
  return fmt::format("{:#.3g}", value);
}

std::string format_count(size_t count) {
  std::string digits = std::to_string(count);
  for (size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, ",");
  return digits;
}

std::string format_count(size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", format_count(count), noun, count == 1 ? "" : "s");
}

std::string format_time(Milliseconds time) {
  const double ms = time.count();
  if (ms < 0.0009995) return fmt::format("{:.0f} ns", ms * 1e6);
  if (ms < 0.9995) return format_number(ms * 1e3) + " µs";
  if (ms < 999.5) return format_number(ms) + " ms";
  return format_number(ms / 1e3) + " s";
}

std::string format_bytes(size_t bytes) {
  if (bytes < 1000) return fmt::format("{} B", bytes);
  auto value = static_cast<double>(bytes) / 1e3;
  for (const char* unit : {" kB", " MB", " GB"}) {
    if (value < 999.5) return format_number(value) + unit;
    value /= 1e3;
  }
  return format_number(value) + " TB";
}

std::string format_ratio(double ratio) {
  if (ratio >= 0.995 && ratio < 9.95) return fmt::format("{:.1f}×", ratio);
  if (ratio >= 0.01 && ratio < 0.995) return fmt::format("{:.2f}×", ratio);
  if (ratio < 0.01) return fmt::format("{:.4f}×", ratio);
  return format_number(ratio) + "×";
}

}  // namespace gpuworth
