#pragma once

#include "gpuworth/operators.h"

/// A thread's place, its variables, and the calls that stand for `if`, `?:` and `for`.
namespace gpuworth::portable {

/// A kernel's first parameter.
template <detail::Mode mode>
struct Id {
  using Uint = Value<uint32_t, mode>;

  Uint x, y, z;
  Uint index;                 ///< (z * height + y) * width + x.
  Uint width, height, depth;  ///< The range's sides.

  /// A variable that starts as a constant or a value. `name` is its name in the generated source.
  template <class X>
  [[nodiscard]] auto variable(const X& initial, [[maybe_unused]] std::string_view name = {}) const {
    using T = typename detail::Own<X>::Number;
    auto raw = detail::raw<T, mode>(initial);
    if constexpr (mode == detail::Mode::recording)
      raw = record(detail::Operator::copy, detail::type_of<T>, {raw}, 0, name);
    return Value<T, mode>(detail::FromRaw{}, raw);
  }

  template <class Dependent = void>
  void barrier() const {
    static_assert(detail::never<Dependent>, "gpuworth: a barrier needs work-groups; pass a LaunchGrid, not a Range");
  }
};

/// A `std::array` of `count` variables, which a GPU keeps in registers.
template <size_t count, detail::Mode mode, class X>
auto make_variables(const Id<mode>& id, const X& initial, std::string_view name = {}) {
  return [&]<size_t... index>(std::index_sequence<index...>) {
    return std::array{(static_cast<void>(index), id.variable(initial, name))...};
  }(std::make_index_sequence<count>{});
}

/// `condition ? if_true : if_false`, except that both are worked out.
template <detail::KernelValue Condition, class A, class B>
auto choose(const Condition& condition, const A& if_true, const B& if_false) {
  constexpr detail::Mode mode = Condition::mode;
  // Of two constants, as in C++, a floating-point one decides the type.
  using Constant = std::conditional_t<std::floating_point<B>, B, A>;
  using T =
      typename std::conditional_t<detail::AnyKernelValue<A, B>, detail::Leader<A, B>, detail::Own<Constant>>::Number;
  return detail::apply<detail::Operator::choose, T, mode>(
      detail::raw<bool, mode>(condition), detail::raw<T, mode>(if_true), detail::raw<T, mode>(if_false));
}

namespace detail {

template <class Body, class... Counter>
void run_body(Body& body, const Counter&... counter) {
  static_assert(std::is_void_v<decltype(body(counter...))>,
                "gpuworth: the body of when() or loop() cannot return a value; assign to a variable instead");
  body(counter...);
}

}  // namespace detail

template <detail::KernelValue Condition, class Then>
void when(const Condition& condition, Then then) {
  if constexpr (Condition::mode == detail::Mode::recording) {
    record_block(detail::Operator::when, {}, {detail::raw<bool, Condition::mode>(condition)},
                 [&](detail::Handle) { detail::run_body(then); });
  } else if (detail::raw<bool, Condition::mode>(condition).value) {
    detail::run_body(then);
  }
}

template <detail::KernelValue Condition, class Then, class Otherwise>
void when(const Condition& condition, Then then, Otherwise otherwise) {
  if constexpr (Condition::mode == detail::Mode::recording) {
    portable::when(condition, std::ref(then));
    record_block(detail::Operator::otherwise, {}, {}, [&](detail::Handle) { detail::run_body(otherwise); });
  } else if (detail::raw<bool, Condition::mode>(condition).value) {
    detail::run_body(then);
  } else {
    detail::run_body(otherwise);
  }
}

/// Calls `body` with each of `begin`, `begin + 1`, ... that is less than `end`, which is read once.
template <class Begin, class End, class Body>
void loop(const Begin& begin, const End& end, Body body) {
  static_assert(detail::AnyKernelValue<Begin, End>,
                "gpuworth: both bounds of this loop() are constants; wrap one in id.variable(), or unroll it with for");
  using T = typename detail::Leader<Begin, End>::Number;
  constexpr detail::Mode mode = detail::Leader<Begin, End>::mode;
  static_assert(detail::Number<T> && std::integral<T>, "gpuworth: loop() counts in integers");
  const auto turn = [&](detail::Raw<T, mode> counter) { detail::run_body(body, Value<T, mode>({}, counter)); };
  const auto first = detail::raw<T, mode>(begin);
  const auto limit = detail::raw<T, mode>(end);
  if constexpr (mode == detail::Mode::recording) {
    const detail::Handle fixed = record(detail::Operator::copy, detail::type_of<T>, {limit});
    record_block(detail::Operator::for_loop, detail::type_of<T>, {first, fixed}, turn);
  } else {
    for (T counter = first.value; counter < limit.value; ++counter) turn(counter);
  }
}

template <class Count, class Body>
void loop(const Count& count, Body body) {
  portable::loop(0, count, std::move(body));
}

/// Calls `body` with each of `begin`, `begin + step`, ... that is less than `end`. The counter never wraps.
template <class Begin, class End, class Step, class Body>
void loop(const Begin& begin, const End& end, const Step& step, Body body) {
  static_assert(detail::AnyKernelValue<Begin, End, Step>,
                "gpuworth: all bounds of this loop() are constants; wrap one in id.variable(), or unroll it with for");
  using T = typename detail::Leader<Begin, End, Step>::Number;
  constexpr detail::Mode mode = detail::Leader<Begin, End, Step>::mode;
  static_assert(detail::Number<T> && std::integral<T>, "gpuworth: loop() counts in integers");
  const auto run_iteration = [&](detail::Raw<T, mode> counter) { detail::run_body(body, Value<T, mode>({}, counter)); };
  const auto first = detail::raw<T, mode>(begin);
  const auto limit = detail::raw<T, mode>(end);
  const auto increment = detail::raw<T, mode>(step);
  if constexpr (mode == detail::Mode::recording) {
    const auto copy = [](detail::Handle value) { return record(detail::Operator::copy, detail::type_of<T>, {value}); };
    record_block(detail::Operator::for_loop, detail::type_of<T>, {first, copy(limit), copy(increment)}, run_iteration);
  } else {
    for (int64_t counter = first.value; counter < int64_t{limit.value}; counter += increment.value)
      run_iteration(static_cast<T>(counter));
  }
}

/// As `loop(max_count, body)`, but exits before the first iteration for which `condition()` is false.
template <class Count, class Condition, class Body>
void loop_while(const Count& max_count, Condition condition, Body body) {
  using Result = std::remove_cvref_t<decltype(condition())>;
  static_assert(detail::KernelValue<Result>, "gpuworth: the condition of loop_while() must return a kernel's value");
  using T = typename detail::Own<Count>::Number;
  constexpr detail::Mode mode = Result::mode;
  static_assert(detail::Number<T> && std::integral<T>, "gpuworth: loop() counts in integers");
  const Value<T, mode> limit({}, detail::raw<T, mode>(max_count));
  if constexpr (mode == detail::Mode::recording) {
    portable::loop(limit, [&](const auto& counter) {
      record(detail::Operator::break_unless, detail::Type::boolean, {detail::raw<bool, mode>(condition())});
      detail::run_body(body, counter);
    });
  } else {
    for (T counter = 0; counter < limit.raw().value && detail::raw<bool, mode>(condition()).value; ++counter)
      detail::run_body(body, Value<T, mode>({}, counter));
  }
}

}  // namespace gpuworth::portable
