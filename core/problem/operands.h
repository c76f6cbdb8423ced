#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <variant>

#include "core/problem/array_descriptor.h"

namespace gpuworth {

/// A problem's arrays, in memory that the host can read.
using Operands = PerArray<std::span<std::byte>>;

/// A kernel argument that is passed by value.
struct Scalar {
  std::string name;
  std::variant<uint32_t, int32_t, float> value;
};

template <class T>
T* data_as(std::span<std::byte> bytes) {
  return reinterpret_cast<T*>(bytes.data());
}

template <class T>
const T* data_as(std::span<const std::byte> bytes) {
  return reinterpret_cast<const T*>(bytes.data());
}

/// Calls `body` with a zero of the C++ type behind f32 or u32.
template <class Body>
decltype(auto) with_number_type(ElementType type, Body&& body) {
  return type == ElementType::f32 ? body(float{}) : body(uint32_t{});
}

}  // namespace gpuworth
