#pragma once

#include "gpuworth/views.h"

/// Atomic read-modify-write operations on an element of an inout() or shared array. They order no other access.
namespace gpuworth::portable {
namespace detail {

template <Operator op, class T, Role role, Mode mode, bool checked, class Index, class... Xs>
Value<T, mode> apply_atomic(const View<T, role, mode, checked>& array, const Index& index, const Xs&... operands) {
  static_assert(role == Role::inout, "gpuworth: an atomic operation reads and writes; pass the array as inout()");
  static_assert(Number<T>, "gpuworth: a byte array has no atomic operations");
  static_assert(op == Operator::atomic_add || std::integral<T>,
                "gpuworth: atomic_min(), atomic_max() and atomic_compare_exchange() take arrays of integers");
  const auto address = array.template get_address<1>(index);
  if constexpr (mode == Mode::plain) {
    return {FromRaw{}, update_atomically<op>(*address, raw<T, mode>(operands).value...)};
  } else {
    return {FromRaw{}, record(op, type_of<T>, {address, raw<T, mode>(operands)...})};
  }
}

}  // namespace detail

/// Returns the old value for integers. For floats it returns nothing, because OpenCL and GL have no such instruction,
/// and the emulation that scales with the thread count has no old value.
template <class T, detail::Role role, detail::Mode mode, bool checked, class Index, class X>
auto atomic_add(const View<T, role, mode, checked>& array, const Index& index, const X& value) {
  if constexpr (std::integral<T>) {
    return detail::apply_atomic<detail::Operator::atomic_add>(array, index, value);
  } else {
    detail::apply_atomic<detail::Operator::atomic_add>(array, index, value);
  }
}

/// Returns the old value.
template <class T, detail::Role role, detail::Mode mode, bool checked, class Index, class X>
auto atomic_min(const View<T, role, mode, checked>& array, const Index& index, const X& value) {
  return detail::apply_atomic<detail::Operator::atomic_min>(array, index, value);
}

/// Returns the old value.
template <class T, detail::Role role, detail::Mode mode, bool checked, class Index, class X>
auto atomic_max(const View<T, role, mode, checked>& array, const Index& index, const X& value) {
  return detail::apply_atomic<detail::Operator::atomic_max>(array, index, value);
}

/// Stores `desired` if the element equals `expected`. Returns the old value.
template <class T, detail::Role role, detail::Mode mode, bool checked, class Index, class X, class Y>
auto atomic_compare_exchange(const View<T, role, mode, checked>& array, const Index& index, const X& expected,
                             const Y& desired) {
  return detail::apply_atomic<detail::Operator::atomic_compare_exchange>(array, index, expected, desired);
}

}  // namespace gpuworth::portable
