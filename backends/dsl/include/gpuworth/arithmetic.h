#pragma once

#include <atomic>
#include <bit>
#include <cmath>
#include <limits>

#include "gpuworth/recording.h"

#ifdef __FAST_MATH__
#error "gpuworth: with -ffast-math the CPU would not agree with the GPUs; compile this file without it"
#endif

/// What each operator means. The CPU runs these, and the generated kernels do the same.
namespace gpuworth::portable::detail {

/// Integers wrap, so they are worked on as unsigned.
template <class T>
constexpr auto wrapping(T value) {
  return static_cast<std::conditional_t<std::same_as<T, float>, float, uint32_t>>(value);
}

template <class To, class From>
To converted(From value) {
  if constexpr (std::same_as<From, float> && std::integral<To>) {
    using Limits = std::numeric_limits<To>;
    if (std::isnan(value)) return 0;
    if (value <= static_cast<float>(Limits::min())) return Limits::min();
    if (value >= static_cast<float>(Limits::max())) return Limits::max();
  }
  return static_cast<To>(value);
}

template <Operator op, class Result, class T>
Result evaluate(T a) {
  using enum Operator;
  if constexpr (op == convert) return converted<Result>(a);
  if constexpr (op == negate) return static_cast<T>(-wrapping(a));
  if constexpr (op == bit_not) return static_cast<T>(~static_cast<uint32_t>(a));
  if constexpr (op == opposite) return !a;
  if constexpr (op == abs && std::same_as<T, float>) return std::fabs(a);
  if constexpr (op == abs && std::integral<T>) return a >= T{0} ? a : evaluate<negate, T>(a);
  if constexpr (op == sqrt) return std::sqrt(a);
  if constexpr (op == exp) return std::exp(a);
  if constexpr (op == log) return std::log(a);
  if constexpr (op == sin) return std::sin(a);
  if constexpr (op == cos) return std::cos(a);
  if constexpr (op == floor) return std::floor(a);
  if constexpr (op == ceil) return std::ceil(a);
  if constexpr (op == trunc) return std::trunc(a);
  if constexpr (op == round) return std::round(a);
  if constexpr (op == isnan) return std::isnan(a);
  if constexpr (op == rsqrt) return 1 / std::sqrt(a);
  if constexpr (op == bit_cast) return std::bit_cast<Result>(a);
}

template <Operator op, class T>
T evaluate_on_integers(T a, T b) {
  using enum Operator;
  const bool overflows = std::is_signed_v<T> && b == static_cast<T>(-1);  // The least int has no opposite.
  if constexpr (op == divide) return b == 0 ? 0 : overflows ? evaluate<negate, T>(a) : a / b;
  if constexpr (op == remainder) return b == 0 ? a : overflows ? 0 : a % b;
  if constexpr (op == bit_and) return a & b;
  if constexpr (op == bit_or) return a | b;
  if constexpr (op == bit_xor) return a ^ b;
  if constexpr (op == shift_left) return a << (b & 31);
  if constexpr (op == shift_right) return a >> (b & 31);
}

template <Operator op, class Result, class T>
Result evaluate(T a, T b) {
  using enum Operator;
  if constexpr (op == add) return static_cast<T>(wrapping(a) + wrapping(b));
  if constexpr (op == subtract) return static_cast<T>(wrapping(a) - wrapping(b));
  if constexpr (op == multiply) return static_cast<T>(wrapping(a) * wrapping(b));
  if constexpr (op == divide && std::same_as<T, float>) return a / b;
  if constexpr (op >= divide && op <= shift_right && std::integral<T>) return evaluate_on_integers<op>(a, b);
  if constexpr (op == less) return a < b;
  if constexpr (op == less_equal) return a <= b;
  if constexpr (op == greater) return a > b;
  if constexpr (op == greater_equal) return a >= b;
  if constexpr (op == equal) return a == b;
  if constexpr (op == not_equal) return a != b;
  if constexpr (op == both) return a && b;
  if constexpr (op == either) return a || b;
  if constexpr (op == min) return b < a || std::isnan(a) ? b : a;
  if constexpr (op == max) return b > a || std::isnan(a) ? b : a;
  if constexpr (op == pow) return std::pow(a, b);
}

template <Operator op, class Result, class First>
Result evaluate(First a, Result b, Result c) {
  if constexpr (op == Operator::choose) return a ? b : c;
  if constexpr (op == Operator::fma) return std::fma(a, b, c);
}

/// Returns the old value of `element`. Only compare-exchange uses `desired`; its `operand` is the expected value.
template <Operator op, class T>
T update_atomically(T& element, T operand, T desired = {}) {
  constexpr auto order = std::memory_order_relaxed;
  const std::atomic_ref<T> target(element);
  if constexpr (op == Operator::atomic_add) {
    return target.fetch_add(operand, order);
  } else if constexpr (op == Operator::atomic_compare_exchange) {
    target.compare_exchange_strong(operand, desired, order);
    return operand;
  } else {
    T old = target.load(order);
    while ((op == Operator::atomic_min ? operand < old : operand > old) &&
           !target.compare_exchange_weak(old, operand, order)) {
    }
    return old;
  }
}

}  // namespace gpuworth::portable::detail
