#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "core/base/enum_names.h"

namespace gpuworth {

enum class ElementType { f32, u32, rgb8, rgba8 };
constexpr auto names_of(ElementType /*tag*/) { return name_list("f32", "u32", "rgb8", "rgba8"); }

constexpr bool is_pixel(ElementType type) { return type == ElementType::rgb8 || type == ElementType::rgba8; }
constexpr size_t size_of(ElementType type) { return type == ElementType::rgb8 ? 3 : 4; }

/// Kernels index with 32 bits: no array has more elements than this, and no image more bytes.
constexpr size_t max_operand_size = (size_t{1} << 31) - 1;

/// The layout of one array: `batch` row-major matrices, tightly packed.
struct Extent {
  size_t batch = 1;
  size_t rows = 0;
  size_t columns = 0;

  [[nodiscard]] constexpr size_t elements() const { return batch * rows * columns; }
  bool operator==(const Extent&) const = default;
};

/// One input or output of an operation.
struct ArrayDescriptor {
  std::string_view label;  ///< Shown above its preview: "A", "A + B".
  ElementType type = ElementType::f32;
  Extent extent;

  [[nodiscard]] constexpr size_t get_byte_count() const { return extent.elements() * size_of(type); }
};

/// One value for each array of a problem: its descriptor, its memory, its byte range or its device buffer.
template <class Value>
struct PerArray {
  std::vector<Value> inputs;
  std::vector<Value> outputs;

  /// The inputs, then the outputs: the order of a kernel's buffer parameters.
  [[nodiscard]] std::vector<Value> get_all() const {
    std::vector<Value> all = inputs;
    all.insert(all.end(), outputs.begin(), outputs.end());
    return all;
  }
};

using ArrayDescriptors = PerArray<ArrayDescriptor>;

}  // namespace gpuworth
