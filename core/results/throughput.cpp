#include "core/results/throughput.h"

namespace gpuworth {

double compute_gigabytes_per_second(const Shape& shape, const Result& result) {
  return static_cast<double>(count_total_bytes(shape)) /
         Seconds(result.phases.kernel / result.operation_count).count() / 1e9;
}

double compute_gigaflops(const Shape& shape, const Result& result) {
  return count_flops(shape) / Seconds(result.phases.kernel / result.operation_count).count() / 1e9;
}

bool is_compute_bound(const Shape& shape) {
  constexpr double min_arithmetic_intensity = 2;
  return count_flops(shape) > min_arithmetic_intensity * static_cast<double>(count_total_bytes(shape));
}

std::optional<double> compute_bandwidth_fraction(const Shape& shape, const Result& result) {
  if (is_compute_bound(shape) || result.peak_rates.memory_bandwidth <= 0) return std::nullopt;
  return compute_gigabytes_per_second(shape, result) * 1e9 / result.peak_rates.memory_bandwidth;
}

std::string format_throughput(const Shape& shape, const Result& result) {
  if (!is_compute_bound(shape)) return format_number(compute_gigabytes_per_second(shape, result)) + " GB/s";
  const double rate = compute_gigaflops(shape, result);
  const char* unit = shape.type == ElementType::f32 ? "FLOP/s" : "op/s";
  return rate < 1000 ? format_number(rate) + " G" + unit : format_number(rate / 1000) + " T" + unit;
}

}  // namespace gpuworth
