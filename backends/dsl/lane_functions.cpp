#include "backends/dsl/lane_functions.h"

#include <algorithm>

#include "gpuworth/arithmetic.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backends/dsl/lane_functions.cpp"
#include <hwy/foreach_target.h>  // Compiles this file again for each instruction set.
// Keep this order.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace gpuworth::portable::HWY_NAMESPACE {

template <Operator op, class Result, class T, int operand_count>
void apply_to_lanes(uint32_t* __restrict result, const uint32_t* a, const uint32_t* b, const uint32_t* c,
                    size_t lane_count) {
  using detail::evaluate;
  using std::bit_cast;
  for (size_t lane = 0; lane < lane_count; ++lane) {
    Result value{};
    if constexpr (operand_count == 1) value = evaluate<op, Result>(bit_cast<T>(a[lane]));
    if constexpr (operand_count == 2) value = evaluate<op, Result>(bit_cast<T>(a[lane]), bit_cast<T>(b[lane]));
    if constexpr (operand_count == 3)
      value = evaluate<op, Result>(bit_cast<T>(a[lane]), bit_cast<T>(b[lane]), bit_cast<T>(c[lane]));
    result[lane] = bit_cast<uint32_t>(detail::wrapping(value));
  }
}

/// Null if `op` is not among `candidates`.
template <class Result, class T, int operand_count, Operator... candidates>
LaneFunction find_candidate(Operator op) {
  LaneFunction function = nullptr;
  ((function = op == candidates ? apply_to_lanes<candidates, Result, T, operand_count> : function), ...);
  return function;
}

template <class T>
LaneFunction find_typed_function(Operator op, Type result_type) {
  using enum Operator;
  if (op == convert) {
    if (result_type == Type::f32) return apply_to_lanes<convert, float, T, 1>;
    return result_type == Type::i32 ? apply_to_lanes<convert, int32_t, T, 1> : apply_to_lanes<convert, uint32_t, T, 1>;
  }
  std::array<LaneFunction, 6> functions{
      find_candidate<T, T, 1, negate, abs>(op), find_candidate<T, T, 2, add, subtract, multiply, divide, min, max>(op),
      find_candidate<bool, T, 2, less, less_equal, greater, greater_equal, equal, not_equal>(op)};
  if constexpr (std::integral<T>) {
    functions[3] = find_candidate<T, T, 1, bit_not>(op);
    functions[4] = find_candidate<T, T, 2, remainder, bit_and, bit_or, bit_xor, shift_left, shift_right>(op);
  } else {
    functions[3] = find_candidate<T, T, 1, sqrt, rsqrt, exp, log, sin, cos, floor, ceil, trunc, round>(op);
    functions[4] = op == pow ? apply_to_lanes<pow, T, T, 2> : find_candidate<T, T, 3, fma>(op);
    functions[5] = find_candidate<bool, T, 1, isnan>(op);
  }
  return *std::ranges::find_if(functions, [](LaneFunction function) { return function != nullptr; });
}

LaneFunction find_lane_function(Operator op, Type result_type, Type operand_type) {
  switch (op) {
    case Operator::copy:
    case Operator::bit_cast:
    case Operator::subscript:
      return apply_to_lanes<Operator::bit_cast, uint32_t, uint32_t, 1>;
    case Operator::choose:
      return apply_to_lanes<Operator::choose, uint32_t, uint32_t, 3>;
    case Operator::both:
      return apply_to_lanes<Operator::bit_and, uint32_t, uint32_t, 2>;
    case Operator::either:
      return apply_to_lanes<Operator::bit_or, uint32_t, uint32_t, 2>;
    case Operator::opposite:
      return apply_to_lanes<Operator::opposite, bool, uint32_t, 1>;
    default:
      if (operand_type == Type::f32) return find_typed_function<float>(op, result_type);
      if (operand_type == Type::i32) return find_typed_function<int32_t>(op, result_type);
      return find_typed_function<uint32_t>(op, result_type);
  }
}

}  // namespace gpuworth::portable::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gpuworth::portable {

HWY_EXPORT(find_lane_function);

namespace {

template <Operator op, class T>
uint32_t update_element(void* element, uint32_t operand, uint32_t desired) {
  return std::bit_cast<uint32_t>(
      detail::update_atomically<op>(*static_cast<T*>(element), std::bit_cast<T>(operand), std::bit_cast<T>(desired)));
}

}  // namespace

LaneFunction get_lane_function(Operator op, Type result_type, Type operand_type) {
  return HWY_DYNAMIC_DISPATCH(find_lane_function)(op, result_type, operand_type);
}

AtomicFunction get_atomic_function(Operator op, Type type) {
  const auto select = [&]<class T>(T) {
    if (op == Operator::atomic_add) return update_element<Operator::atomic_add, T>;
    if (op == Operator::atomic_min) return update_element<Operator::atomic_min, T>;
    if (op == Operator::atomic_max) return update_element<Operator::atomic_max, T>;
    return update_element<Operator::atomic_compare_exchange, T>;
  };
  if (type == Type::f32) return update_element<Operator::atomic_add, float>;
  return type == Type::i32 ? select(int32_t{}) : select(uint32_t{});
}

}  // namespace gpuworth::portable
#endif
