#pragma once

#include <bit>
#include <type_traits>

#include "gpuworth/arithmetic.h"

namespace gpuworth::portable {
namespace detail {

/// A kernel's body is compiled twice over: to record what it does, and to do it on the CPU.
enum class Mode { recording, plain };

/// A number on the CPU. Compilers will not vectorise a 32-bit subscript, since it might wrap, so sums and
/// products are also done in 64 bits. Only subscripts that are known not to wrap use those; the rest is dead code.
template <class T>
struct Plain {
  Plain(T number = {}) : value(number), wide(std::integral<T> ? static_cast<size_t>(number) : 0) {}
  Plain(T number, size_t unwrapped) : value(number), wide(unwrapped) {}

  T value;
  size_t wide;
};

template <class T, Mode mode>
using Raw = std::conditional_t<mode == Mode::plain, Plain<T>, Handle>;

template <class X>
concept KernelValue = requires(const X& x) {
  typename X::Number;
  x.raw();
};

template <class...>
constexpr bool never = false;

/// An operand of type T, from a kernel's value or from a C++ constant.
template <class T, Mode mode, class X>
Raw<T, mode> raw(const X& x) {
  if constexpr (KernelValue<X>) {
    static_assert(
        std::same_as<typename X::Number, T>,
        "gpuworth: the types differ; convert with to_float(), to_int() or to_uint(), or compare to get a condition");
    return x.raw();
  } else {
    static_assert(std::is_arithmetic_v<X>, "gpuworth: only numbers can be used in a kernel");
    static_assert(std::same_as<T, float> || !std::floating_point<X>,
                  "gpuworth: a floating-point constant meets an integer; convert the integer with to_float()");
    static_assert(std::floating_point<X> || sizeof(X) <= sizeof(uint32_t),
                  "gpuworth: kernels have no 64-bit integers; cast the constant to 32 bits");
    const auto constant = static_cast<T>(x);
    if constexpr (mode == Mode::plain) {
      return constant;
    } else {
      return record(Operator::literal, type_of<T>, {}, std::bit_cast<uint32_t>(wrapping(constant)));
    }
  }
}

struct FromRaw {};

}  // namespace detail

/// A float, int32_t, uint32_t or bool inside a kernel. It is copied and assigned like a number.
template <class T, detail::Mode value_mode>
class Value {
 public:
  using Number = T;
  static constexpr detail::Mode mode = value_mode;

  Value(detail::FromRaw /*tag*/, detail::Raw<T, mode> raw) : raw_(raw) {}
  Value(const Value& other) : raw_(other.raw_) {
    if constexpr (mode == detail::Mode::recording) raw_ = record(detail::Operator::copy, detail::type_of<T>, {raw_});
  }

  Value& operator=(const Value& other) {  // NOLINT(bugprone-unhandled-self-assignment): it is harmless.
    assign(other.raw_);
    return *this;
  }
  template <class X>
  Value& operator=(const X& other) {
    assign(detail::raw<T, mode>(other));
    return *this;
  }

  template <class Ordinary>
    requires std::is_arithmetic_v<Ordinary>
  operator Ordinary() const {
    static_assert(detail::never<Ordinary>,
                  "gpuworth: C++ cannot look at a kernel's value, which only the device will know; use when() for if, "
                  "choose() for ?:, loop() for for, id.variable() for a variable, and gpuworth's maths for std's");
    return {};
  }

  [[nodiscard]] detail::Raw<T, mode> raw() const { return raw_; }

 private:
  void assign(detail::Raw<T, mode> other) {
    if constexpr (mode == detail::Mode::recording) {
      record(detail::Operator::assign, detail::type_of<T>, {raw_, other});
    } else {
      raw_ = other;
    }
  }

  detail::Raw<T, mode> raw_;
};

namespace detail {

template <class... Xs>
concept AnyKernelValue = (KernelValue<Xs> || ...);

/// The first kernel's value among some operands. It gives the constants their type.
template <class X, class... Others>
struct Leader : std::conditional_t<KernelValue<X>, Leader<X>, Leader<Others...>> {};
template <class X>
struct Leader<X> {
  using Number = typename X::Number;
  static constexpr Mode mode = X::mode;
};

/// The type that a kernel's value has, or that a constant takes when it stands alone.
template <class X>
struct Own {
  using Number = std::conditional_t<std::floating_point<X>, float,
                                    std::conditional_t<std::same_as<X, bool> || detail::Number<X>, X, int32_t>>;
};
template <KernelValue X>
struct Own<X> {
  using Number = typename X::Number;
};

template <Operator op, class Result, Mode mode, class... Raws>
Value<Result, mode> apply(Raws... operands) {
  if constexpr (mode == Mode::plain) {
    Plain<Result> result = evaluate<op, Result>(operands.value...);
    if constexpr (op == Operator::add) result.wide = (operands.wide + ...);
    if constexpr (op == Operator::subtract) result.wide = (operands.wide - ...);
    if constexpr (op == Operator::multiply) result.wide = (operands.wide * ...);
    return {FromRaw{}, result};
  } else {
    return {FromRaw{}, record(op, type_of<Result>, {operands...})};
  }
}

}  // namespace detail
}  // namespace gpuworth::portable
