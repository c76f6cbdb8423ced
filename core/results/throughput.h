#pragma once

#include "core/results/result.h"

/// A kernel's useful work per second.
namespace gpuworth {

double compute_gigabytes_per_second(const Shape& shape, const Result& result);
double compute_gigaflops(const Shape& shape, const Result& result);

/// Whether arithmetic, and not memory bandwidth, is what limits a good kernel.
bool is_compute_bound(const Shape& shape);
/// The kernel's bandwidth over the device's, for shapes that memory limits.
std::optional<double> compute_bandwidth_fraction(const Shape& shape, const Result& result);

/// In the unit that suits the shape: "3,070 GB/s", "51.2 TFLOP/s".
std::string format_throughput(const Shape& shape, const Result& result);

}  // namespace gpuworth
