#pragma once

#include <array>
#include <cstdint>

#include "core/problem/shape.h"

namespace gpuworth {

/// One semi-implicit Euler step of n bodies under gravity, with G = 1:
/// a = sum of mass * d / (d * d + softening^2)^1.5, then velocity += a * time step, then position += velocity * time
/// step.
extern const OperationDescriptor nbody_operation;

constexpr float nbody_time_step = 0x1p-7F;
constexpr float nbody_squared_softening = 0x1p-8F;

/// One row of the input and of the output.
struct NbodyState {
  std::array<float, 3> position;
  std::array<float, 3> velocity;
  float mass;

  static constexpr uint32_t velocity_column = 3;
  static constexpr uint32_t mass_column = 6;
  static constexpr uint32_t column_count = 7;
};

}  // namespace gpuworth
