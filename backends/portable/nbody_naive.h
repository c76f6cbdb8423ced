// One thread adds up the pull of every body on its own. Limited by instructions besides the arithmetic: four loads, a
// square root and a division for each pair.

#pragma once

#include "core/operations/nbody/nbody.h"
#include "gpuworth/kernel.h"

namespace gpuworth::portable {

/// Writes the next state of body `index`, given the three components of its acceleration.
void advance_body(const auto& bodies, const auto& advanced, const auto& index, const auto& acceleration) {
  const auto start = index * NbodyState::column_count;
  for (uint32_t axis = 0; axis < 3; ++axis) {
    const auto velocity = bodies[start + (NbodyState::velocity_column + axis)] + acceleration[axis] * nbody_time_step;
    advanced[start + (NbodyState::velocity_column + axis)] = velocity;
    advanced[start + axis] = bodies[start + axis] + velocity * nbody_time_step;
  }
  advanced[start + NbodyState::mass_column] = bodies[start + NbodyState::mass_column];
}

/// The range is the number of bodies.
inline auto make_naive_nbody_kernel() {
  return kernel("nbody", {"bodies", "advanced"}, [](auto id, auto bodies, auto advanced) {
    const auto start = id.x * NbodyState::column_count;
    const std::array position{id.variable(bodies[start]), id.variable(bodies[start + 1]),
                              id.variable(bodies[start + 2])};
    auto acceleration = make_variables<3>(id, 0.0F, "acceleration");
    loop(id.width, [&](auto i) {
      const auto other = i * NbodyState::column_count;
      const auto dx = bodies[other] - position[0];
      const auto dy = bodies[other + 1] - position[1];
      const auto dz = bodies[other + 2] - position[2];
      const auto inverse = 1.0F / sqrt(dx * dx + dy * dy + dz * dz + nbody_squared_softening);
      const auto scale = bodies[other + NbodyState::mass_column] * inverse * (inverse * inverse);
      acceleration[0] += dx * scale;
      acceleration[1] += dy * scale;
      acceleration[2] += dz * scale;
    });
    advance_body(bodies, advanced, id.x, acceleration);
  });
}

}  // namespace gpuworth::portable
