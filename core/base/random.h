#pragma once

#include <cstdint>

namespace gpuworth {

/// Number `index` of the SplitMix64 stream `seed`. Any thread can make any part of an array, in any
/// order, and every machine makes the same one.
constexpr uint64_t random_bits(uint64_t seed, uint64_t index) {
  uint64_t bits = seed + (index + 1) * 0x9E3779B97F4A7C15;
  bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
  return bits ^ (bits >> 31);
}

/// Uniform in [-1, 1). Small values use their whole significand, as measured data does.
constexpr float random_float(uint64_t seed, uint64_t index) {
  constexpr float below_one = 1.0F - 0x1p-24F;
  const float value = static_cast<float>(static_cast<int32_t>(random_bits(seed, index) >> 32)) * 0x1p-31F;
  return value < below_one ? value : below_one;
}

}  // namespace gpuworth
