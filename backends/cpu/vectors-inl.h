// Highway includes this once for each instruction set, hence its kind of guard.
#if defined(GPUWORTH_VECTORS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef GPUWORTH_VECTORS_INL_H
#undef GPUWORTH_VECTORS_INL_H
#else
#define GPUWORTH_VECTORS_INL_H
#endif

#include <hwy/highway.h>

#include <type_traits>

HWY_BEFORE_NAMESPACE();
namespace gpuworth::cpu::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

/// Highway's own MulAdd takes only floats.
template <class Vector>
HWY_INLINE Vector multiply_add(Vector a, Vector b, Vector sum) {
  if constexpr (std::is_floating_point_v<hn::TFromV<Vector>>) {
    return hn::MulAdd(a, b, sum);
  } else {
    return hn::Add(hn::Mul(a, b), sum);
  }
}

/// `to` is aligned.
template <class Tag>
HWY_INLINE void store(hn::Vec<Tag> value, Tag lanes, hn::TFromD<Tag>* to, bool streaming) {
  if (streaming) {
    hn::Stream(value, lanes, to);
  } else {
    hn::Store(value, lanes, to);
  }
}

}  // namespace gpuworth::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
