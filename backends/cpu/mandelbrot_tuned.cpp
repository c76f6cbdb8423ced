// Every core iterates three vectors of points at once, which hides the latency of an iteration. A lane whose point has
// escaped idles until the slowest is done, as a thread of a GPU's warp does. Limited by that and by arithmetic.
// The build compiles this file without fused multiply-add, so that the counts are the same everywhere.

#include <algorithm>
#include <array>

#include "backends/cpu/call.h"
#include "core/base/parallel.h"
#include "core/base/units.h"
#include "core/operations/mandelbrot/mandelbrot.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backends/cpu/mandelbrot_tuned.cpp"
#include <hwy/foreach_target.h>  // Compiles this file again for each instruction set.
// Keep this order.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace gpuworth::cpu::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::ScalableTag<float>;
using Counts = hn::RebindToSigned<Floats>;
constexpr size_t vector_count = 3;
constexpr size_t point_count = vector_count * hn::MaxLanes(Floats());

/// The state of one vector of points.
struct Orbits {
  hn::Vec<Floats> c_x, c_y, x, y;
  hn::Vec<Counts> active;  ///< -1 until the point escapes, and then 0.
  hn::Vec<Counts> count;
};

HWY_INLINE void iterate_orbits(Orbits& orbits) {
  const auto xx = hn::Mul(orbits.x, orbits.x);
  const auto yy = hn::Mul(orbits.y, orbits.y);
  const auto xy = hn::Mul(orbits.x, orbits.y);
  const auto is_inside = hn::VecFromMask(Floats(), hn::Le(hn::Add(xx, yy), hn::Set(Floats(), 4)));
  orbits.active = hn::And(orbits.active, hn::BitCast(Counts(), is_inside));
  orbits.count = hn::Sub(orbits.count, orbits.active);
  orbits.x = hn::Add(hn::Sub(xx, yy), orbits.c_x);
  orbits.y = hn::MulAdd(hn::Set(Floats(), 2), xy, orbits.c_y);  // Doubling is exact, fused or not.
}

/// The rows and columns of `point_count` consecutive points. They wrap, so that a narrow image fills every lane.
class PointCursor {
 public:
  PointCursor(size_t first_point, size_t width)
      : width_(static_cast<uint32_t>(width)),
        row_step_(static_cast<uint32_t>(point_count / width)),
        column_step_(static_cast<uint32_t>(point_count % width)) {
    for (size_t lane = 0; lane < point_count; ++lane) {
      rows_[lane] = static_cast<uint32_t>((first_point + lane) / width);
      columns_[lane] = static_cast<uint32_t>((first_point + lane) % width);
    }
  }

  [[nodiscard]] HWY_INLINE Orbits start_orbits(MandelbrotViewport viewport, size_t first_lane) const {
    const auto scale = [&](const auto& indices) {
      const auto values = hn::BitCast(Counts(), hn::LoadU(hn::RebindToUnsigned<Floats>(), &indices[first_lane]));
      return hn::Mul(hn::ConvertTo(Floats(), values), hn::Set(Floats(), viewport.step));
    };
    return {hn::Add(hn::Set(Floats(), viewport.left), scale(columns_)),
            hn::Sub(hn::Set(Floats(), viewport.top), scale(rows_)),
            hn::Zero(Floats()),
            hn::Zero(Floats()),
            hn::Set(Counts(), -1),
            hn::Zero(Counts())};
  }

  HWY_INLINE void advance_points() {
    for (size_t lane = 0; lane < point_count; ++lane) {
      const uint32_t carry = columns_[lane] + column_step_ >= width_ ? 1 : 0;
      rows_[lane] += row_step_ + carry;
      columns_[lane] += column_step_ - carry * width_;
    }
  }

 private:
  uint32_t width_, row_step_, column_step_;
  std::array<uint32_t, point_count> rows_{}, columns_{};
};

void iterate_points(const Call& call, size_t begin, size_t end) {
  const MandelbrotViewport viewport = *call.get_input<MandelbrotViewport>(0);
  const size_t lane_count = hn::Lanes(Floats());
  PointCursor cursor(begin, call.shape.n);
  for (size_t first_point = begin; first_point < end; first_point += point_count, cursor.advance_points()) {
    Orbits a = cursor.start_orbits(viewport, 0);
    Orbits b = cursor.start_orbits(viewport, lane_count);
    Orbits c = cursor.start_orbits(viewport, 2 * lane_count);
    for (uint32_t iteration = 0; iteration < mandelbrot_max_iterations; ++iteration) {
      iterate_orbits(a);
      iterate_orbits(b);
      iterate_orbits(c);
      if (hn::AllFalse(Counts(), hn::MaskFromVec(hn::Or(a.active, hn::Or(b.active, c.active))))) break;
    }
    std::array<int32_t, point_count> counts{};
    hn::StoreU(a.count, Counts(), counts.data());
    hn::StoreU(b.count, Counts(), &counts[lane_count]);
    hn::StoreU(c.count, Counts(), &counts[2 * lane_count]);
    std::copy_n(counts.begin(), std::min(point_count, end - first_point), call.get_output<int32_t>() + first_point);
  }
}

}  // namespace gpuworth::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gpuworth::cpu {

HWY_EXPORT(iterate_points);

void mandelbrot_tuned(const Call& call) {
  constexpr size_t points_per_task = 1920;  // Few, since points differ widely in cost. A multiple of any `point_count`.
  parallel_ranges(call.shape.m * call.shape.n, points_per_task,
                  [&](size_t begin, size_t end) { HWY_DYNAMIC_DISPATCH(iterate_points)(call, begin, end); });
}

}  // namespace gpuworth::cpu
#endif
