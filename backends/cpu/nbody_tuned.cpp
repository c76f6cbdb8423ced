// Every core keeps a vector of bodies in registers, and broadcasts each other body to it. An estimate of the reciprocal
// square root, refined by Newton's method, replaces the square root and the division. Limited by arithmetic.

#include <algorithm>
#include <cmath>

#include "backends/cpu/call.h"
#include "core/base/parallel.h"
#include "core/base/units.h"
#include "core/operations/nbody/nbody.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backends/cpu/nbody_tuned.cpp"
#include <hwy/foreach_target.h>  // Compiles this file again for each instruction set.
// Keep this order.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace gpuworth::cpu::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::ScalableTag<float>;
constexpr size_t lane_count = hn::MaxLanes(Floats());
/// One array of lanes for each axis.
using Coordinates = std::array<std::array<float, lane_count>, 3>;

template <bool uses_estimate>
HWY_INLINE hn::Vec<Floats> compute_inverse_root(hn::Vec<Floats> value) {
  if constexpr (!uses_estimate) return hn::Div(hn::Set(Floats(), 1), hn::Sqrt(value));
  // Each step doubles the correct bits: x86's estimate has 12, and the others about 8.
  constexpr int step_count = HWY_ARCH_X86 && HWY_TARGET <= HWY_SSE4 ? 1 : 2;
  auto root = hn::ApproximateReciprocalSqrt(value);
  for (int step = 0; step < step_count; ++step) {
    const auto residual = hn::NegMulAdd(hn::Mul(value, root), root, hn::Set(Floats(), 1));
    root = hn::MulAdd(hn::Mul(root, hn::Set(Floats(), 0.5F)), residual, root);
  }
  return root;
}

template <bool uses_estimate>
Coordinates compute_accelerations(const Coordinates& positions, std::span<const NbodyState> bodies) {
  const Floats lanes;
  const auto x = hn::LoadU(lanes, positions[0].data());
  const auto y = hn::LoadU(lanes, positions[1].data());
  const auto z = hn::LoadU(lanes, positions[2].data());
  auto ax = hn::Zero(lanes);
  auto ay = hn::Zero(lanes);
  auto az = hn::Zero(lanes);
  for (const NbodyState& other : bodies) {
    const auto dx = hn::Sub(hn::Set(lanes, other.position[0]), x);
    const auto dy = hn::Sub(hn::Set(lanes, other.position[1]), y);
    const auto dz = hn::Sub(hn::Set(lanes, other.position[2]), z);
    const auto inverse = compute_inverse_root<uses_estimate>(
        hn::MulAdd(dx, dx, hn::MulAdd(dy, dy, hn::MulAdd(dz, dz, hn::Set(lanes, nbody_squared_softening)))));
    const auto scale = hn::Mul(hn::Mul(hn::Set(lanes, other.mass), inverse), hn::Mul(inverse, inverse));
    ax = hn::MulAdd(dx, scale, ax);
    ay = hn::MulAdd(dy, scale, ay);
    az = hn::MulAdd(dz, scale, az);
  }
  Coordinates accelerations{};
  hn::StoreU(ax, lanes, accelerations[0].data());
  hn::StoreU(ay, lanes, accelerations[1].data());
  hn::StoreU(az, lanes, accelerations[2].data());
  return accelerations;
}

void advance_bodies(const Call& call, size_t begin, size_t end) {
  const std::span bodies(call.get_input<NbodyState>(0), call.shape.n);
  for (size_t first = begin; first < end; first += lane_count) {
    const size_t count = std::min(lane_count, end - first);
    Coordinates positions{};
    for (size_t lane = 0; lane < count; ++lane) {
      for (size_t axis = 0; axis < 3; ++axis) positions[axis][lane] = bodies[first + lane].position[axis];
    }
    Coordinates accelerations = compute_accelerations<true>(positions, bodies);
    // Newton's method makes a NaN of a squared distance that overflows, where division gives 0.
    if (std::ranges::any_of(accelerations[0], [](float value) { return std::isnan(value); }))
      accelerations = compute_accelerations<false>(positions, bodies);
    for (size_t lane = 0; lane < count; ++lane) {
      NbodyState body = bodies[first + lane];
      for (size_t axis = 0; axis < 3; ++axis) {
        body.velocity[axis] += accelerations[axis][lane] * nbody_time_step;
        body.position[axis] += body.velocity[axis] * nbody_time_step;
      }
      call.get_output<NbodyState>()[first + lane] = body;
    }
  }
}

}  // namespace gpuworth::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gpuworth::cpu {

HWY_EXPORT(advance_bodies);

void nbody_tuned(const Call& call) {
  constexpr size_t pairs_per_task = 1 << 17;
  constexpr size_t max_lane_count = 16;
  parallel_ranges(call.shape.n, round_up(divide_up(pairs_per_task, call.shape.n), max_lane_count),
                  [&](size_t begin, size_t end) {
                    HWY_DYNAMIC_DISPATCH(advance_bodies)
                    (call, begin, end);
                  });
}

}  // namespace gpuworth::cpu
#endif
