#pragma once

#include "core/problem/shape.h"

namespace gpuworth::cpu {

/// Bytes read plus bytes written a second, by the faster of two copies far larger than the caches.
double measure_memory_bandwidth();
/// Multiplications plus additions a second, on every core.
double measure_arithmetic_rate(ElementType type);

}  // namespace gpuworth::cpu
