#include "backends/dsl/interval.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace gpuworth::portable {
namespace {

Interval around(std::initializer_list<double> values) { return {std::min(values), std::max(values)}; }

Interval product(Interval a, Interval b) {
  return around({a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high});
}

Interval quotient(Interval a, Interval b) {
  return around(
      {std::floor(a.low / b.low), std::floor(a.low / b.high), std::floor(a.high / b.low), std::floor(a.high / b.high)});
}

Interval powers_of_two(Interval exponents) {
  return {std::ldexp(1, static_cast<int>(exponents.low)), std::ldexp(1, static_cast<int>(exponents.high))};
}

}  // namespace

Interval all_of(Type type) {
  if (type == Type::boolean) return {0, 1};
  if (type == Type::f32) return {-0x1p64, 0x1p64};  // Floats are not followed; this fits no integer.
  return type == Type::i32 ? Interval{INT32_MIN, INT32_MAX} : Interval{0, UINT32_MAX};
}

std::optional<Interval> result_of(Operator op, Type type, const std::array<Interval, 3>& operands) {
  const auto [a, b, c] = operands;
  const bool divides_plainly = a.low >= 0 && b.low >= 1;
  const bool shifts_plainly = b.is_within({0, 31});
  switch (op) {
    case Operator::copy:
    case Operator::subscript:
    case Operator::convert:
      return a;
    case Operator::choose:
      return around({b.low, b.high, c.low, c.high});
    case Operator::add:
      return Interval{a.low + b.low, a.high + b.high};
    case Operator::subtract:
      return Interval{a.low - b.high, a.high - b.low};
    case Operator::multiply:
      return product(a, b);
    case Operator::negate:
      return Interval{-a.high, -a.low};
    case Operator::abs:
      return Interval{0, std::max(-a.low, a.high)};
    case Operator::divide:
      return divides_plainly ? std::optional(quotient(a, b)) : std::nullopt;
    case Operator::remainder:
      return divides_plainly ? std::optional(Interval{0, std::min(a.high, b.high - 1)}) : std::nullopt;
    case Operator::shift_left:
      if (!shifts_plainly || a.low < 0) return std::nullopt;
      // An unsigned number loses its high bits alike everywhere.
      return type == Type::i32 || product(a, powers_of_two(b)).is_within(all_of(type)) ? product(a, powers_of_two(b))
                                                                                       : all_of(type);
    case Operator::shift_right:
      return shifts_plainly ? std::optional(quotient(a, powers_of_two(b))) : std::nullopt;
    case Operator::bit_and:
      if (a.low < 0 && b.low < 0) return all_of(type);
      return Interval{0, a.low < 0 ? b.high : b.low < 0 ? a.high : std::min(a.high, b.high)};
    case Operator::bit_or:
    case Operator::bit_xor:
      if (a.low < 0 || b.low < 0) return all_of(type);
      return Interval{0, static_cast<double>(std::bit_ceil(static_cast<uint64_t>(std::max(a.high, b.high)) + 1) - 1)};
    case Operator::min:
      return Interval{std::min(a.low, b.low), std::min(a.high, b.high)};
    case Operator::max:
      return Interval{std::max(a.low, b.low), std::max(a.high, b.high)};
    default:
      return all_of(type);
  }
}

}  // namespace gpuworth::portable
