// One core adds up the pull of every body on one body at a time. Limited by the square root and division of each pair.

#include <cmath>

#include "backends/cpu/call.h"
#include "core/operations/nbody/nbody.h"

namespace gpuworth::cpu {

void nbody_loop(const Call& call) {
  const std::span bodies(call.get_input<NbodyState>(0), call.shape.n);

  for (size_t i = 0; i < bodies.size(); ++i) {
    NbodyState body = bodies[i];
    std::array<float, 3> acceleration{};
    for (const NbodyState& other : bodies) {
      const float dx = other.position[0] - body.position[0];
      const float dy = other.position[1] - body.position[1];
      const float dz = other.position[2] - body.position[2];
      const float inverse = 1 / std::sqrt(dx * dx + dy * dy + dz * dz + nbody_squared_softening);
      const float scale = other.mass * inverse * (inverse * inverse);
      acceleration[0] += dx * scale;
      acceleration[1] += dy * scale;
      acceleration[2] += dz * scale;
    }
    for (size_t axis = 0; axis < 3; ++axis) {
      body.velocity[axis] += acceleration[axis] * nbody_time_step;
      body.position[axis] += body.velocity[axis] * nbody_time_step;
    }
    call.get_output<NbodyState>()[i] = body;
  }
}

}  // namespace gpuworth::cpu
