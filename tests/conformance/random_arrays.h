#pragma once

#include <concepts>
#include <vector>

#include "core/base/random.h"

namespace gpuworth::portable {

using Words = std::vector<uint32_t>;
using Bytes = std::vector<uint8_t>;

template <class T>
std::vector<T> make_random_array(size_t size, uint64_t seed) {
  std::vector<T> values(size);
  for (size_t index = 0; index < size; ++index) {
    if constexpr (std::integral<T>) {
      values[index] = static_cast<T>(random_bits(seed, index));
    } else {
      values[index] = random_float(seed, index);
    }
  }
  return values;
}

}  // namespace gpuworth::portable
