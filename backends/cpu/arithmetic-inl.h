// The ways in which the packed kernel multiplies its numbers.

// Highway includes this once for each instruction set, hence its kind of guard.
#if defined(GPUWORTH_ARITHMETIC_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef GPUWORTH_ARITHMETIC_INL_H
#undef GPUWORTH_ARITHMETIC_INL_H
#else
#define GPUWORTH_ARITHMETIC_INL_H
#endif

#include <bit>

#include "backends/cpu/vectors-inl.h"
#include "core/problem/shape.h"

HWY_BEFORE_NAMESPACE();
namespace gpuworth::cpu::HWY_NAMESPACE {

template <class T>
struct Whole {
  using Number = T;
  static constexpr bool in_halves = false;
  static constexpr size_t instructions_for(size_t terms) { return terms; }

  template <class Vector>
  HWY_INLINE static Vector accumulate(Vector a, Vector b, Vector sum) {
    return multiply_add(a, b, sum);
  }
};

#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
/// Intel's cores multiply 32-bit integers at a third of their float rate, but pairs of 16-bit ones at the
/// full rate. With a = a_hi * 2^16 + a_lo, and b likewise,
///
///     a * b = (a_hi * b_lo + a_lo * b_hi) * 2^16 + a_lo * b_lo   modulo 2^32.
///
/// The bracket is one instruction, and two steps of K share another for their last terms.
struct Halves {
  using Number = uint32_t;
  static constexpr bool in_halves = true;
  static constexpr size_t instructions_for(size_t terms) { return terms + (terms + 1) / 2; }

  /// Adds the product of the high halves and that of the low ones, all taken as signed.
  template <class Vector>
  HWY_INLINE static Vector accumulate(Vector a, Vector b, Vector sum) {
    auto lanes = sum.raw;
    asm("vpdpwssd %2, %1, %0" : "+v"(lanes) : "v"(a.raw), "v"(b.raw));
    return Vector{lanes};
  }

  /// Readies `depth` packed steps for the bracket, and appends half as many that pair up their low halves.
  template <size_t width, bool swapped>
  static void cut(uint32_t* steps, size_t depth) {
    uint32_t* HWY_RESTRICT lows = steps + depth * width;
    for (size_t p = 0; p < depth; p += 2, lows += width) {
      const uint32_t* first = steps + p * width;
      const uint32_t* second = p + 1 < depth ? first + width : first;
      const uint32_t weight = p + 1 < depth ? 1U << 16 : 0;
      for (size_t i = 0; i < width; ++i) lows[i] = (first[i] & 0xFFFF) | second[i] * weight;
    }
    // A low half that reads as negative is 2^16 too small, which the high half makes good.
    for (size_t i = 0; i < depth * width; ++i)
      steps[i] = std::rotl(steps[i] + (steps[i] & 0x8000) * 2, swapped ? 16 : 0);
  }
};
#endif

/// Calls `work` with the quickest way to multiply that type on this processor.
template <class Work>
auto with_arithmetic(ElementType type, Work work) {
  if (type == ElementType::f32) return work(Whole<float>{});
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
  if (__builtin_cpu_is("intel") && __builtin_cpu_supports("avx512vnni")) return work(Halves{});
#endif
  return work(Whole<uint32_t>{});
}

}  // namespace gpuworth::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
