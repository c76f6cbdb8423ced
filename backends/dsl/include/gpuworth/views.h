#pragma once

#include <tuple>
#include <utility>

#include "gpuworth/call.h"
#include "gpuworth/value.h"

/// Arrays as a kernel sees them.
namespace gpuworth::portable {
namespace detail {

/// Four elements of a byte array, at any alignment.
using Word = std::array<uint8_t, 4>;

/// The type of the values that an array of `T` loads and stores.
template <class T>
using LoadedType = std::conditional_t<Number<T>, T, uint32_t>;

/// On the CPU a pointer, and otherwise the recorded subscript.
template <class T, Mode mode>
using Address = std::conditional_t<mode == Mode::plain, T*, Handle>;

template <class T, Mode mode>
Raw<LoadedType<T>, mode> load_element(Address<T, mode> address, uint32_t component = 0) {
  if constexpr (mode == Mode::recording) {
    return record(Operator::load, type_of<LoadedType<T>>, {address}, component);
  } else if constexpr (std::same_as<T, Word>) {
    return std::bit_cast<uint32_t>(address[component]);
  } else {
    return static_cast<LoadedType<T>>(address[component]);
  }
}

template <class T, Mode mode>
void store_element(Address<T, mode> address, Raw<LoadedType<T>, mode> value, uint32_t component = 0) {
  if constexpr (mode == Mode::recording) {
    record(Operator::store, type_of<LoadedType<T>>, {address, value}, component);
  } else if constexpr (std::same_as<T, Word>) {
    address[component] = std::bit_cast<Word>(value.value);
  } else {
    address[component] = static_cast<T>(value.value);
  }
}

}  // namespace detail

/// What a subscript gives: the element's value at that moment. Assigning to the subscript itself writes
/// the array, while `auto copy = array[i]` can only be read.
template <class T, detail::Role role, detail::Mode mode>
class Element : public Value<detail::LoadedType<T>, mode> {
 public:
  using Number = detail::LoadedType<T>;
  using Address = detail::Address<T, mode>;

  explicit Element(Address address) : Value<Number, mode>({}, load(address)), address_(address) {}
  Element(const Element&) = default;

  void operator=(const Element& other) & { operator= <Element>(other); }
  template <class X>
  void operator=(const X& /*other*/) & {
    static_assert(detail::never<X>,
                  "gpuworth: a named element may be a copy or a reference; assign to array[i] itself, or make a "
                  "variable with id.variable(array[i])");
  }
  template <class X>
  void operator=(const X& other) && {
    static_assert(role != detail::Role::in, "gpuworth: an in() array cannot be written; pass it as out() or inout()");
    detail::store_element<T, mode>(address_, detail::raw<Number, mode>(other));
  }

  [[nodiscard]] detail::Raw<Number, mode> raw() const {
    static_assert(role != detail::Role::out, "gpuworth: an out() array cannot be read; pass it as inout()");
    return Value<Number, mode>::raw();
  }

 private:
  static detail::Raw<Number, mode> load(Address address) {
    if constexpr (role == detail::Role::out) {
      return {};
    } else {
      return detail::load_element<T, mode>(address);
    }
  }

  Address address_;
};

template <class T, detail::Role role, detail::Mode mode, bool checked>
class View {
 public:
  /// For the CPU.
  View(const detail::Call* call, uint32_t argument)
      : call_(call),
        argument_(argument),
        data_(static_cast<T*>(call->arguments[argument].data)),
        size_(call->arguments[argument].get_byte_count() / sizeof(T)) {}
  /// For recording. `array` is the step that declares it.
  explicit View(detail::Handle array) : array_(array) {}

  template <class Index>
  Element<T, role, mode> operator[](const Index& index) const {
    return Element<T, role, mode>(get_address<1>(index));
  }

  /// The address of vector `index`, where each vector has `width` elements.
  template <uint32_t width, class Index>
  [[nodiscard]] detail::Address<T, mode> get_address(const Index& index) const {
    using I = typename detail::Own<Index>::Number;
    static_assert(detail::Number<I> && std::integral<I>, "gpuworth: a subscript is an integer; convert with to_uint()");
    const auto subscript = detail::raw<I, mode>(index);
    if constexpr (mode == detail::Mode::plain) {
      const size_t offset = checked ? static_cast<uint32_t>(subscript.value) : subscript.wide;
      if (checked && offset >= size_ / width) throw_stray_subscript(*call_, argument_);
      return data_ + offset * width;
    } else {
      return record(detail::Operator::subscript, detail::type_of<I>, {subscript, array_}, width * sizeof(T));
    }
  }

  [[nodiscard]] View<detail::Word, role, mode, checked> get_word_view() const {
    if constexpr (mode == detail::Mode::plain) {
      return {call_, argument_};
    } else {
      return View<detail::Word, role, mode, checked>(array_);
    }
  }

 private:
  const detail::Call* call_ = nullptr;
  uint32_t argument_ = 0;
  T* data_ = nullptr;
  size_t size_ = 0;
  detail::Handle array_;
};

/// A byte array as `size / 4` little-endian words.
template <class T, detail::Role role, detail::Mode mode, bool checked>
auto as_words(const View<T, role, mode, checked>& bytes) {
  static_assert(std::same_as<T, uint8_t>, "gpuworth: as_words() takes an array of uint8_t");
  return bytes.get_word_view();
}

namespace detail {

template <class T, size_t width>
constexpr void require_vector() {
  static_assert(width == 2 || width == 4, "gpuworth: a vector has 2 or 4 elements");
  static_assert(!std::same_as<T, uint8_t>, "gpuworth: a byte array has no vectors; use as_words()");
}

}  // namespace detail

/// Elements `width * index` to `width * index + width - 1` as a `std::array`, in one load.
template <uint32_t width, class T, detail::Role role, detail::Mode mode, bool checked, class Index>
auto load_vector(const View<T, role, mode, checked>& array, const Index& index) {
  detail::require_vector<T, width>();
  static_assert(role != detail::Role::out, "gpuworth: an out() array cannot be read; pass it as inout()");
  const auto address = array.template get_address<width>(index);
  return [&]<uint32_t... component>(std::integer_sequence<uint32_t, component...>) {
    return std::array{Value<detail::LoadedType<T>, mode>({}, detail::load_element<T, mode>(address, component))...};
  }(std::make_integer_sequence<uint32_t, width>{});
}

/// Writes vector `index` in one store. The number of `values` is the vector's width.
template <class T, detail::Role role, detail::Mode mode, bool checked, class Index, class... Xs>
void store_vector(const View<T, role, mode, checked>& array, const Index& index, const Xs&... values) {
  detail::require_vector<T, sizeof...(Xs)>();
  static_assert(role != detail::Role::in, "gpuworth: an in() array cannot be written; pass it as out() or inout()");
  const std::array components{detail::raw<detail::LoadedType<T>, mode>(values)...};
  const auto address = array.template get_address<sizeof...(Xs)>(index);
  for (uint32_t component = 0; component < components.size(); ++component)
    detail::store_element<T, mode>(address, components[component], component);
}

template <class T, detail::Role role, detail::Mode mode, bool checked, class Index, class X, size_t width>
void store_vector(const View<T, role, mode, checked>& array, const Index& index, const std::array<X, width>& values) {
  std::apply([&](const auto&... components) { portable::store_vector(array, index, components...); }, values);
}

}  // namespace gpuworth::portable
