#pragma once

#include <iterator>
#include <span>
#include <utility>

#include "gpuworth/call.h"

/// Arrays as the caller sees them.
namespace gpuworth::portable {
namespace detail {

/// Zeros if `initial` is null.
std::shared_ptr<Storage> make_storage(size_t size, size_t element_size, const void* initial);
void read_storage(Storage& storage, void* into);

template <class T, Role array_role>
struct ArrayArgument {
  static_assert(Number<T> || std::same_as<T, uint8_t>, "gpuworth: an array holds float, int32_t, uint32_t or uint8_t");
  Argument erased;

  ArrayArgument(size_t size, void* data, Storage* storage = nullptr)
      : erased{array_role, type_of<T>, 0, size, data, storage} {}
};

}  // namespace detail

/// An array that stays on the device that last used it, and moves only when it is wanted elsewhere.
template <class T>
class DeviceArray {
 public:
  /// Of zeros.
  explicit DeviceArray(size_t size) : size_(size), storage_(detail::make_storage(size, sizeof(T), nullptr)) {}
  explicit DeviceArray(std::span<const T> numbers)
      : size_(numbers.size()), storage_(detail::make_storage(numbers.size(), sizeof(T), numbers.data())) {}
  DeviceArray(DeviceArray&& other) noexcept { *this = std::move(other); }
  DeviceArray& operator=(DeviceArray&& other) noexcept {
    size_ = std::exchange(other.size_, 0);
    storage_ = std::exchange(other.storage_, nullptr);
    return *this;
  }

  [[nodiscard]] size_t size() const { return size_; }
  /// Downloads the numbers, if a device has changed them.
  [[nodiscard]] std::vector<T> read() const {
    std::vector<T> numbers(size_);
    if (size_ > 0) detail::read_storage(*storage_, numbers.data());
    return numbers;
  }

  template <detail::Role role>
  [[nodiscard]] detail::ArrayArgument<T, role> argument() const {
    return {size_, nullptr, storage_.get()};
  }

 private:
  size_t size_ = 0;
  std::shared_ptr<detail::Storage> storage_;
};

template <class T>
DeviceArray(const std::vector<T>&) -> DeviceArray<T>;

namespace detail {

template <Role role, class Array>
auto pass(Array& array) {
  constexpr bool is_resident = requires { array.template argument<role>(); };
  if constexpr (is_resident) {
    static_assert(role == Role::in || !std::is_const_v<Array>, "gpuworth: a const DeviceArray can only be in()");
    return array.template argument<role>();
  } else {
    using Element = std::remove_pointer_t<decltype(std::data(array))>;
    static_assert(role == Role::in || !std::is_const_v<Element>, "gpuworth: a const array can only be in()");
    using T = std::remove_const_t<Element>;
    return ArrayArgument<T, role>(std::size(array), const_cast<T*>(std::data(array)));
  }
}

}  // namespace detail

/// An array that the kernel only reads: a vector, a span, a C++ or C array, or a `DeviceArray`.
template <class Array>
auto in(const Array& array) {
  return detail::pass<detail::Role::in>(array);
}

/// One that it only writes. Elements that it does not write keep their values.
template <class Array>
auto out(Array&& array) {
  return detail::pass<detail::Role::out>(array);
}

/// One that it reads and writes.
template <class Array>
auto inout(Array&& array) {
  return detail::pass<detail::Role::inout>(array);
}

}  // namespace gpuworth::portable
