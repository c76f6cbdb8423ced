// One thread keeps four bodies in registers, and a group passes the other bodies through shared memory a tile at a
// time. One 16-byte load then feeds four pairs of 13 instructions each. The other bodies are split into slices, so that
// even a few thousand fill the device. Limited by arithmetic.

#pragma once

#include "backends/portable/nbody_naive.h"
#include "gpuworth/kernel.h"

namespace gpuworth::portable {

constexpr uint32_t nbody_bodies_per_thread = 4;

/// A group's y index is its slice. `partial` has one row of `count` for each slice and axis.
inline auto make_tuned_nbody_kernel(uint32_t unroll_count) {
  const auto body = [unroll_count](auto id, auto bodies, auto partial, auto count, auto tiles_per_slice) {
    constexpr uint32_t own_count = nbody_bodies_per_thread;
    const auto load_column = [&](const auto& index, uint32_t column) {
      return id.variable(bodies[min(index, count - 1) * NbodyState::column_count + column]);
    };
    const auto first = id.variable(id.group_x * (id.group_size * own_count) + id.local_x, "first");
    auto position = make_variables<3 * own_count>(id, 0.0F, "position");
    auto acceleration = make_variables<3 * own_count>(id, 0.0F, "acceleration");
    for (uint32_t i = 0; i < 3 * own_count; ++i) position[i] = load_column(first + i / 3 * id.group_size, i % 3);

    const auto add_pull = [&](const auto& other, uint32_t i) {
      const auto dx = other[0] - position[i];
      const auto dy = other[1] - position[i + 1];
      const auto dz = other[2] - position[i + 2];
      const auto inverse = rsqrt(fma(dx, dx, fma(dy, dy, fma(dz, dz, nbody_squared_softening))));
      const auto scale = other[3] * inverse * (inverse * inverse);
      acceleration[i] = fma(dx, scale, acceleration[i]);
      acceleration[i + 1] = fma(dy, scale, acceleration[i + 1]);
      acceleration[i + 2] = fma(dz, scale, acceleration[i + 2]);
    };
    auto tile = shared_array<float>(id, 4 * id.group_size, "tile");
    loop(tiles_per_slice, [&](auto tile_index) {
      // A body past the end has no mass.
      const auto loaded = (id.group_y * tiles_per_slice + tile_index) * id.group_size + id.local_x;
      store_vector(tile, id.local_x, load_column(loaded, 0), load_column(loaded, 1), load_column(loaded, 2),
                   choose(loaded < count, load_column(loaded, NbodyState::mass_column), 0.0F));
      id.barrier();
      loop(id.variable(id.group_size / unroll_count), [&](auto step) {
        for (uint32_t offset = 0; offset < unroll_count; ++offset) {
          const auto other = load_vector<4>(tile, step * unroll_count + offset);
          for (uint32_t own = 0; own < own_count; ++own) add_pull(other, 3 * own);
        }
      });
      id.barrier();
    });

    for (uint32_t own = 0; own < own_count; ++own) {
      const auto index = first + own * id.group_size;
      when(index < count, [&] {
        for (uint32_t axis = 0; axis < 3; ++axis)
          partial[(id.group_y * 3 + axis) * count + index] = acceleration[3 * own + axis];
      });
    }
  };
  return kernel("nbody", {"bodies", "partial", "count", "tiles_per_slice"}, body);
}

/// The second pass adds the slices. The range is the number of bodies.
inline auto make_nbody_advance_kernel() {
  const auto body = [](auto id, auto bodies, auto partial, auto advanced, auto slice_count) {
    auto acceleration = make_variables<3>(id, 0.0F, "acceleration");
    loop(slice_count, [&](auto slice) {
      for (uint32_t axis = 0; axis < 3; ++axis) acceleration[axis] += partial[(slice * 3 + axis) * id.width + id.x];
    });
    advance_body(bodies, advanced, id.x, acceleration);
  };
  return kernel("advance", {"bodies", "partial", "advanced", "slice_count"}, body);
}

}  // namespace gpuworth::portable
