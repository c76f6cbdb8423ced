#pragma once

#include "gpuworth/control.h"
#include "gpuworth/views.h"

/// Work-groups: local ids, shared arrays, barriers and reductions.
namespace gpuworth::portable {

struct GroupId;

/// An uninitialized array of `length` elements for each work-group. `name` is its name in the generated source.
template <class T, class ThreadId>
auto shared_array(const ThreadId& /*id*/, size_t length, std::string_view name = "scratch") {
  static_assert(std::same_as<ThreadId, GroupId>,
                "gpuworth: a shared array needs work-groups; pass a LaunchGrid, not a Range");
  static_assert(detail::Number<T>, "gpuworth: a shared array holds float, int32_t or uint32_t");
  const auto saturated_length = static_cast<uint32_t>(std::min<size_t>(length, UINT32_MAX));
  return View<T, detail::Role::inout, detail::Mode::recording, false>(
      record(detail::Operator::shared_array, detail::type_of<T>, {}, saturated_length, name));
}

/// The first parameter of a kernel that runs over a `LaunchGrid`. Every thread of a group must call the same member
/// functions in the same order.
struct GroupId : Id<detail::Mode::recording> {
  Uint local_x, local_y, local_z;
  Uint local_index;  ///< (local_z * group_height + local_y) * group_width + local_x.
  Uint group_x, group_y, group_z;
  Uint group_index;  ///< (group_z * group_count_y + group_y) * group_count_x + group_x.
  Uint group_count_x, group_count_y, group_count_z, group_count;
  uint32_t group_width, group_height, group_depth, group_size;

  /// Waits for all threads of the group, and makes their earlier stores visible to each other.
  static void barrier() { record(detail::Operator::barrier, {}, {}); }

  /// `value` as thread `lane % 32` of this subgroup has it.
  template <detail::KernelValue X, class Lane>
  [[nodiscard]] auto subgroup_shuffle(const X& value, const Lane& lane) const {
    using T = typename X::Number;
    static_assert(detail::Number<T>, "gpuworth: a condition is not a number; use choose() or to_int()");
    const Uint source_lane = Uint({}, detail::raw<uint32_t, X::mode>(lane)) % subgroup_size;
    return Value<T, X::mode>({},
                             record(detail::Operator::shuffle, detail::type_of<T>, {value.raw(), source_lane.raw()}));
  }

  [[nodiscard]] auto subgroup_sum(const auto& value) const { return reduce_subgroup<detail::Operator::add>(value); }
  [[nodiscard]] auto subgroup_min(const auto& value) const { return reduce_subgroup<detail::Operator::min>(value); }
  [[nodiscard]] auto subgroup_max(const auto& value) const { return reduce_subgroup<detail::Operator::max>(value); }
  [[nodiscard]] auto group_sum(const auto& value) const { return reduce_group<detail::Operator::add>(value); }
  [[nodiscard]] auto group_min(const auto& value) const { return reduce_group<detail::Operator::min>(value); }
  [[nodiscard]] auto group_max(const auto& value) const { return reduce_group<detail::Operator::max>(value); }

  /// A butterfly, in which every thread combines the same pairs.
  template <detail::Operator op, detail::KernelValue X>
  [[nodiscard]] Value<typename X::Number, X::mode> reduce_subgroup(const X& value) const {
    auto result = variable(value, "reduction");
    for (uint32_t distance = subgroup_size / 2; distance > 0; distance /= 2)
      result = detail::operate<op, detail::Takes::numbers>(result, subgroup_shuffle(result, local_index ^ distance));
    return result;
  }

  template <detail::Operator op, detail::KernelValue X>
  [[nodiscard]] Value<typename X::Number, X::mode> reduce_group(const X& value) const {
    const uint32_t subgroup_count = (group_size + subgroup_size - 1) / subgroup_size;
    const auto partials = shared_array<typename X::Number>(*this, subgroup_count, "partials");
    const auto partial = reduce_subgroup<op>(value);
    when(local_index % subgroup_size == 0, [&] { partials[local_index / subgroup_size] = partial; });
    barrier();
    auto result = variable(partials[0], "group_reduction");
    for (uint32_t subgroup = 1; subgroup < subgroup_count; ++subgroup)
      result = detail::operate<op, detail::Takes::numbers>(result, partials[subgroup]);
    barrier();  // In a loop, the next iteration overwrites `partials`.
    return result;
  }
};

namespace detail {

inline GroupId::Uint record_builtin(Builtin builtin) {
  return {{}, record(Operator::builtin, Type::u32, {}, static_cast<uint32_t>(builtin))};
}

/// Devices launch along one axis, so all ids derive from the local index, the group index and the group counts.
inline GroupId record_id(const LaunchGrid& grid) {
  using Uint = GroupId::Uint;
  const auto constant = [](uint32_t value) { return Uint({}, raw<uint32_t, Mode::recording>(value)); };
  const auto named = [](std::string_view name, const Uint& value) {
    return Uint({}, record(Operator::copy, Type::u32, {value.raw()}, 0, name));
  };
  const auto group_width = static_cast<uint32_t>(grid.group_size.sides[0]);
  const auto group_height = static_cast<uint32_t>(grid.group_size.sides[1]);
  const auto group_depth = static_cast<uint32_t>(grid.group_size.sides[2]);
  const uint32_t group_size = group_width * group_height * group_depth;

  const Uint local_index = record_builtin(Builtin::local_index);
  const auto get_local_id = [&](uint32_t stride, uint32_t length) {
    if (length == 1) return constant(0);
    const Uint quotient = stride == 1 ? local_index : local_index / stride;
    return stride * length == group_size ? quotient : quotient % length;
  };
  const Uint local_x = named("local_x", get_local_id(1, group_width));
  const Uint local_y = named("local_y", get_local_id(group_width, group_height));
  const Uint local_z = named("local_z", get_local_id(group_width * group_height, group_depth));

  const size_t dimensions = grid.group_count.dimensions;
  const Uint group_index = record_builtin(Builtin::group_index);
  const Uint count_x = record_builtin(Builtin::group_count_x);
  const Uint count_y = dimensions > 1 ? record_builtin(Builtin::group_count_y) : constant(1);
  const Uint count_z = dimensions > 2 ? record_builtin(Builtin::group_count_z) : constant(1);
  const Uint group_row = group_index / count_x;
  const Uint group_x = dimensions > 1 ? named("group_x", group_index % count_x) : group_index;
  const Uint group_y =
      dimensions > 1 ? named("group_y", dimensions > 2 ? group_row % count_y : group_row) : constant(0);
  const Uint group_z = dimensions > 2 ? named("group_z", group_row / count_y) : constant(0);

  const Uint x = named("x", group_width == 1 ? group_x : group_x * group_width + local_x);
  const Uint y = named("y", group_height == 1 ? group_y : group_y * group_height + local_y);
  const Uint z = named("z", group_depth == 1 ? group_z : group_z * group_depth + local_z);
  const Uint width = named("width", count_x * group_width);
  const Uint height = named("height", count_y * group_height);
  const Uint index = grid.get_thread_range().dimensions == 1 ? x : named("index", (z * height + y) * width + x);
  return {{x, y, z, index, width, height, named("depth", count_z * group_depth)},
          local_x,
          local_y,
          local_z,
          local_index,
          group_x,
          group_y,
          group_z,
          group_index,
          count_x,
          count_y,
          count_z,
          dimensions == 1 ? count_x : count_x * count_y * count_z,
          group_width,
          group_height,
          group_depth,
          group_size};
}

}  // namespace detail
}  // namespace gpuworth::portable
