#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/problem/operands.h"
#include "core/problem/shape.h"

namespace gpuworth::cpu {

/// What a kernel is given. Outputs start on a 64-byte boundary.
struct Call {
  Shape shape;
  Operands operands;
  size_t total_bytes;  ///< Of all the arrays.

  template <class T>
  [[nodiscard]] const T* get_input(size_t index) const {
    return data_as<T>(operands.inputs[index]);
  }
  template <class T>
  [[nodiscard]] T* get_output(size_t index = 0) const {
    return data_as<T>(operands.outputs[index]);
  }
};

/// The `MethodDescriptor::kernel` of a method of this backend.
using Kernel = std::function<void(const Call&)>;

struct NamedKernel {
  std::string name;
  Kernel kernel;
};

/// The alternative to a `Kernel`: those that are plausible for a shape, the default first. The fastest of them runs.
/// Each must work for any shape that is no larger in any dimension.
using KernelLister = std::vector<NamedKernel> (*)(const Shape&);

}  // namespace gpuworth::cpu
