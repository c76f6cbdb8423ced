#pragma once

#include <chrono>
#include <cstddef>
#include <string>
#include <string_view>

namespace gpuworth {

using Clock = std::chrono::steady_clock;
using Milliseconds = std::chrono::duration<double, std::milli>;
using Seconds = std::chrono::duration<double>;

constexpr size_t kibibyte = 1024;
constexpr size_t mebibyte = 1024 * kibibyte;
constexpr size_t gibibyte = 1024 * mebibyte;

constexpr size_t divide_up(size_t value, size_t step) { return (value + step - 1) / step; }
constexpr size_t round_up(size_t value, size_t step) { return divide_up(value, step) * step; }

template <class Work>
Milliseconds time_of(Work&& work) {
  const auto start = Clock::now();
  work();
  return Clock::now() - start;
}

/// Three significant digits, or all that stand before the point: "0.654", "15.1", "3,070".
std::string format_number(double value);
std::string format_count(size_t count);
/// "1 pixel", "8,294,400 pixels".
std::string format_count(size_t count, std::string_view noun);
std::string format_time(Milliseconds time);
std::string format_bytes(size_t bytes);
/// "15.1×".
std::string format_ratio(double ratio);

}  // namespace gpuworth
