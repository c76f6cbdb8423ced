#pragma once

#include <array>
#include <concepts>
#include <cstdint>
#include <functional>
#include <string_view>

/// What a kernel's values call while it is being recorded.
namespace gpuworth::portable::detail {

/// Only arrays have the type `u8`; their elements are loaded as `u32`.
enum class Type : uint8_t { f32, i32, u32, boolean, u8 };

template <class T>
concept Number = std::same_as<T, float> || std::same_as<T, int32_t> || std::same_as<T, uint32_t>;

template <class T>
constexpr Type type_of = std::same_as<T, float>      ? Type::f32
                         : std::same_as<T, int32_t>  ? Type::i32
                         : std::same_as<T, uint32_t> ? Type::u32
                         : std::same_as<T, uint8_t>  ? Type::u8
                                                     : Type::boolean;

// clang-format off
enum class Operator : uint8_t {
  literal, builtin, argument_array, shared_array, scalar, copy, convert, choose,
  add, subtract, multiply, divide, remainder, negate,
  bit_and, bit_or, bit_xor, bit_not, shift_left, shift_right,
  less, less_equal, greater, greater_equal, equal, not_equal, both, either, opposite,
  min, max, abs, sqrt, exp, log, sin, cos, pow, floor, ceil, trunc, round, isnan, rsqrt, fma, bit_cast,
  subscript, load,
  store, assign,  // From here on, statements.
  atomic_add, atomic_min, atomic_max, atomic_compare_exchange, shuffle, barrier, break_unless,
  when, otherwise, for_loop, end,
};
// clang-format on

/// A thread's built-in values. Those up to `depth` are for a `Range`, and the others for a `LaunchGrid`.
enum class Builtin : uint8_t {
  x,
  y,
  z,
  index,
  width,
  height,
  depth,
  local_index,
  group_index,
  group_count_x,
  group_count_y,
  group_count_z
};

/// The step that made a value.
struct Handle {
  uint32_t recording = 0;  ///< 0: no value.
  uint32_t step = 0;
};

/// `detail` is a literal's bits, a `Builtin`, the index of a scalar or array among the arguments, a shared array's
/// length, the byte count of a subscript's access, or the vector component of a load or store. The loads or stores of
/// one vector are consecutive steps.
Handle record(Operator op, Type type, std::array<Handle, 3> operands, uint32_t detail = 0, std::string_view name = {});

/// Records a `when`, `otherwise` or `loop`, and what `body` does inside it. `body` is given the loop's counter.
void record_block(Operator op, Type type, std::array<Handle, 3> operands, const std::function<void(Handle)>& body);

}  // namespace gpuworth::portable::detail
