#pragma once

#include <utility>

#include "gpuworth/value.h"

/// The operators and functions of a kernel's values. Any operand but one may be a C++ constant.
namespace gpuworth::portable {
namespace detail {

enum class Takes { numbers, integers, floats, conditions, anything };

template <Operator op, Takes takes, class... Xs>
auto operate(const Xs&... operands) {
  using T = typename Leader<Xs...>::Number;
  constexpr Mode mode = Leader<Xs...>::mode;
  static_assert(takes != Takes::numbers || Number<T>,
                "gpuworth: a condition is not a number; use choose() or to_int()");
  static_assert(takes != Takes::integers || (Number<T> && std::integral<T>),
                "gpuworth: %, ~, &, |, ^ and shifts are for integers");
  static_assert(takes != Takes::floats || std::same_as<T, float>,
                "gpuworth: this function is for floats; convert with to_float()");
  static_assert(takes != Takes::conditions || std::same_as<T, bool>,
                "gpuworth: !, && and || are for conditions; compare the number with 0");
  constexpr bool is_test = (op >= Operator::less && op <= Operator::opposite) || op == Operator::isnan;
  return apply<op, std::conditional_t<is_test, bool, T>, mode>(raw<T, mode>(operands)...);
}

template <class To, KernelValue X>
Value<To, X::mode> convert(const X& x) {
  return apply<Operator::convert, To, X::mode>(x.raw());
}

/// As in C++, the result has the left operand's type, whatever the count's is.
template <Operator op, class A, class B>
auto shift(const A& a, const B& count) {
  using T = typename Own<A>::Number;
  if constexpr (KernelValue<B> && !std::same_as<typename Own<B>::Number, T> && std::integral<typename Own<B>::Number>) {
    return operate<op, Takes::integers>(a, convert<T>(count));
  } else {
    return operate<op, Takes::integers>(a, count);
  }
}

}  // namespace detail

// NOLINTBEGIN(bugprone-macro-parentheses)
#define GPUWORTH_UNARY(name, op, takes)                                    \
  template <detail::KernelValue A>                                         \
  auto name(const A& a) {                                                  \
    return detail::operate<detail::Operator::op, detail::Takes::takes>(a); \
  }
#define GPUWORTH_BINARY(name, op, takes)                                      \
  template <class A, class B>                                                 \
    requires detail::AnyKernelValue<A, B>                                     \
  auto name(const A& a, const B& b) {                                         \
    return detail::operate<detail::Operator::op, detail::Takes::takes>(a, b); \
  }
#define GPUWORTH_COMPOUND(name, sign)                          \
  template <class A, class B>                                  \
    requires detail::AnyKernelValue<std::remove_cvref_t<A>, B> \
  void name(A&& a, const B& b) {                               \
    std::forward<A>(a) = std::as_const(a) sign b;              \
  }
#define GPUWORTH_STEP(name, update)                      \
  template <class A>                                     \
    requires detail::KernelValue<std::remove_cvref_t<A>> \
  void name(A&& a) {                                     \
    std::forward<A>(a) update 1;                         \
  }                                                      \
  template <class A>                                     \
    requires detail::KernelValue<std::remove_cvref_t<A>> \
  void name(A&& a, int) {                                \
    std::forward<A>(a) update 1;                         \
  }
// NOLINTEND(bugprone-macro-parentheses)

GPUWORTH_UNARY(operator-, negate, numbers)
GPUWORTH_UNARY(operator~, bit_not, integers)
GPUWORTH_UNARY(operator!, opposite, conditions)
GPUWORTH_BINARY(operator+, add, numbers)
GPUWORTH_BINARY(operator-, subtract, numbers)
GPUWORTH_BINARY(operator*, multiply, numbers)
GPUWORTH_BINARY(operator/, divide, numbers)
GPUWORTH_BINARY(operator%, remainder, integers)
GPUWORTH_BINARY(operator&, bit_and, integers)
GPUWORTH_BINARY(operator|, bit_or, integers)
GPUWORTH_BINARY(operator^, bit_xor, integers)
GPUWORTH_BINARY(operator<, less, numbers)
GPUWORTH_BINARY(operator<=, less_equal, numbers)
GPUWORTH_BINARY(operator>, greater, numbers)
GPUWORTH_BINARY(operator>=, greater_equal, numbers)
GPUWORTH_BINARY(operator==, equal, anything)
GPUWORTH_BINARY(operator!=, not_equal, anything)
GPUWORTH_BINARY(operator&&, both, conditions)
GPUWORTH_BINARY(operator||, either, conditions)

template <class A, class B>
  requires detail::AnyKernelValue<A, B>
auto operator<<(const A& a, const B& count) {
  return detail::shift<detail::Operator::shift_left>(a, count);
}

template <class A, class B>
  requires detail::AnyKernelValue<A, B>
auto operator>>(const A& a, const B& count) {
  return detail::shift<detail::Operator::shift_right>(a, count);
}

GPUWORTH_COMPOUND(operator+=, +)
GPUWORTH_COMPOUND(operator-=, -)
GPUWORTH_COMPOUND(operator*=, *)
GPUWORTH_COMPOUND(operator/=, /)
GPUWORTH_COMPOUND(operator%=, %)
GPUWORTH_COMPOUND(operator&=, &)
GPUWORTH_COMPOUND(operator|=, |)
GPUWORTH_COMPOUND(operator^=, ^)
GPUWORTH_COMPOUND(operator<<=, <<)
GPUWORTH_COMPOUND(operator>>=, >>)

GPUWORTH_STEP(operator++, +=)  // NOLINT(bugprone-macro-repeated-side-effects)
GPUWORTH_STEP(operator--, -=)  // NOLINT(bugprone-macro-repeated-side-effects)

GPUWORTH_BINARY(min, min, numbers)
GPUWORTH_BINARY(max, max, numbers)
GPUWORTH_BINARY(pow, pow, floats)
GPUWORTH_UNARY(sqrt, sqrt, floats)
GPUWORTH_UNARY(rsqrt, rsqrt, floats)
GPUWORTH_UNARY(exp, exp, floats)
GPUWORTH_UNARY(log, log, floats)
GPUWORTH_UNARY(sin, sin, floats)
GPUWORTH_UNARY(cos, cos, floats)
GPUWORTH_UNARY(floor, floor, floats)
GPUWORTH_UNARY(ceil, ceil, floats)
GPUWORTH_UNARY(trunc, trunc, floats)
GPUWORTH_UNARY(round, round, floats)
GPUWORTH_UNARY(isnan, isnan, floats)
GPUWORTH_UNARY(abs, abs, numbers)

#undef GPUWORTH_UNARY
#undef GPUWORTH_BINARY
#undef GPUWORTH_COMPOUND
#undef GPUWORTH_STEP

template <detail::KernelValue X, class Low, class High>
auto clamp(const X& x, const Low& low, const High& high) {
  return portable::min(portable::max(x, low), high);
}

/// `a * b + c`, with a single rounding for floats.
template <class A, class B, class C>
  requires detail::AnyKernelValue<A, B, C>
auto fma(const A& a, const B& b, const C& c) {
  if constexpr (std::same_as<typename detail::Leader<A, B, C>::Number, float>) {
    return detail::operate<detail::Operator::fma, detail::Takes::floats>(a, b, c);
  } else {
    return a * b + c;
  }
}

/// The IEEE 754 encoding of a float.
template <detail::KernelValue X>
auto to_bits(const X& x) {
  return detail::apply<detail::Operator::bit_cast, uint32_t, X::mode>(detail::raw<float, X::mode>(x));
}

template <detail::KernelValue X>
auto from_bits(const X& x) {
  return detail::apply<detail::Operator::bit_cast, float, X::mode>(detail::raw<uint32_t, X::mode>(x));
}

template <detail::KernelValue X>
auto to_float(const X& x) {
  return detail::convert<float>(x);
}

/// A float loses its fraction and stops at the type's limits, and NaN becomes 0. So too `to_uint`.
template <detail::KernelValue X>
auto to_int(const X& x) {
  return detail::convert<int32_t>(x);
}

template <detail::KernelValue X>
auto to_uint(const X& x) {
  return detail::convert<uint32_t>(x);
}

}  // namespace gpuworth::portable
