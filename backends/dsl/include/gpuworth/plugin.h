#pragma once

// Defines operations for `gpuworth --plugin FILE.cpp`. `gpuworth new plugin FILE.cpp` writes an example.

#include <deque>
#include <tuple>

#include "gpuworth/kernel.h"
#include "gpuworth/plugin_version.h"

namespace gpuworth::plugin {

using namespace portable;

/// The dimensions of one problem. An image has `m` rows and `n` columns.
struct Size {
  size_t m = 1;
  size_t n = 1;
  size_t k = 1;
  size_t channel_count = 1;  ///< Set by gpuworth: 3 or 4 bytes per pixel, if the operation has images.

  bool operator==(const Size&) const = default;
};

/// A formula in the dimensions, such as `dim::n / 2 + 1`. It is data, so that the window can evaluate it without
/// running the plugin's code. Division rounds down.
struct Formula {
  Formula() = default;
  template <std::integral Integer>
  Formula(Integer constant) : postfix(std::to_string(constant)) {}
  explicit Formula(std::string tokens) : postfix(std::move(tokens)) {}

  friend Formula operator+(const Formula& a, const Formula& b) { return Formula(a.postfix + ' ' + b.postfix + " +"); }
  friend Formula operator-(const Formula& a, const Formula& b) { return Formula(a.postfix + ' ' + b.postfix + " -"); }
  friend Formula operator*(const Formula& a, const Formula& b) { return Formula(a.postfix + ' ' + b.postfix + " *"); }
  friend Formula operator/(const Formula& a, const Formula& b) { return Formula(a.postfix + ' ' + b.postfix + " /"); }
  bool operator==(const Formula&) const = default;

  std::string postfix = "0";  ///< Tokens in reverse Polish notation, separated by spaces.
};

namespace dim {
inline const Formula m{"m"}, n{"n"}, k{"k"}, channel_count{"c"};
}

/// An array as the passes see it. Give it to a kernel inside `in()`, `out()` or `inout()`. An input's `T` is const.
template <class T>
class Array {
 public:
  Array(void* handle, size_t element_count) : handle_(handle), element_count_(element_count) {}

  [[nodiscard]] size_t size() const { return element_count_; }

  template <portable::detail::Role role>
  [[nodiscard]] portable::detail::ArrayArgument<std::remove_const_t<T>, role> argument() const {
    static_assert(role == portable::detail::Role::in || !std::is_const_v<T>, "gpuworth: an input can only be in()");
    return {element_count_, handle_};
  }

 private:
  void* handle_;
  size_t element_count_;
};

/// The kernel launches of one run, in order. Each pass sees what the earlier ones wrote.
class Passes {
 public:
  /// Takes the arguments of the kernel's `execute`.
  template <class Body, class... Arguments>
  void add_pass(const Kernel<Body>& body, const Arguments&... arguments) {
    add_call(body.call(arguments...));
  }
  /// An array that stays on the device between passes. Its contents are undefined at the start of a run.
  template <class T>
  Array<T> allocate_scratch(size_t element_count) {
    return {allocate_bytes(element_count * sizeof(T)), element_count};
  }

  size_t max_group_size = 0;    ///< The device's limit on the threads of a work-group.
  size_t max_shared_bytes = 0;  ///< Its limit on a work-group's shared arrays.

 protected:
  ~Passes() = default;

 private:
  virtual void add_call(portable::detail::Call call) = 0;
  virtual void* allocate_bytes(size_t byte_count) = 0;
};

namespace internal {

enum class ArrayKind : uint8_t { f32, u32, image };

struct ArraySignature {
  std::string label;
  ArrayKind kind = ArrayKind::f32;
  bool is_output = false;
  Formula row_count, column_count;
  bool has_range = false;
  double range_low = 0;
  Formula range_high{};

  bool operator==(const ArraySignature&) const = default;
};

/// All of an operation but its code.
struct Signature {
  std::string name;
  Size default_size;
  std::vector<ArraySignature> arrays;
  Formula flop_count{};
  double relative_tolerance = 1e-4;
  double absolute_tolerance = 0;
};

struct ArrayMemory {
  void* data;
  size_t byte_count;
};

/// Both functions take one `ArrayMemory` for each of the signature's arrays.
struct Definition {
  Signature signature;
  std::function<void(const Size&, const ArrayMemory*)> run_loop{};
  std::function<void(Passes&, const Size&, const ArrayMemory*)> add_passes{};
};

template <class T>
constexpr ArrayKind get_number_kind() {
  static_assert(std::same_as<T, float> || std::same_as<T, uint32_t>,
                "gpuworth: an array holds float or uint32_t; for pixels, use input_image() or output_image()");
  return std::same_as<T, float> ? ArrayKind::f32 : ArrayKind::u32;
}

}  // namespace internal

/// One array in `Plugin::add_operation`. An input's `T` is const.
template <class T>
struct ArrayDeclaration {
  /// Generated elements are uniform in [`low`, `high`).
  [[nodiscard]] ArrayDeclaration with_range(double low, double high) const {
    return with_range(low, Formula(std::to_string(std::bit_cast<uint64_t>(high)).insert(0, 1, '#')));
  }
  [[nodiscard]] ArrayDeclaration with_range(double low, const Formula& high) const {
    static_assert(std::is_const_v<T> && sizeof(T) == 4, "gpuworth: only a float or uint32_t input has a range");
    ArrayDeclaration ranged = *this;
    ranged.signature.has_range = true;
    ranged.signature.range_low = low;
    ranged.signature.range_high = high;
    return ranged;
  }

  internal::ArraySignature signature;
};

/// A row-major matrix.
template <class T>
ArrayDeclaration<const T> input(std::string label, const Formula& row_count, const Formula& column_count) {
  return {{std::move(label), internal::get_number_kind<T>(), false, row_count, column_count}};
}
template <class T>
ArrayDeclaration<T> output(std::string label, const Formula& row_count, const Formula& column_count) {
  return {{std::move(label), internal::get_number_kind<T>(), true, row_count, column_count}};
}

/// A vector.
template <class T>
ArrayDeclaration<const T> input(std::string label, const Formula& length) {
  return input<T>(std::move(label), 1, length);
}
template <class T>
ArrayDeclaration<T> output(std::string label, const Formula& length) {
  return output<T>(std::move(label), 1, length);
}

/// Tightly packed rows of RGB or RGBA bytes, top row first.
inline ArrayDeclaration<const uint8_t> input_image(std::string label, const Formula& row_count = dim::m,
                                                   const Formula& column_count = dim::n) {
  return {{std::move(label), internal::ArrayKind::image, false, row_count, column_count}};
}
inline ArrayDeclaration<uint8_t> output_image(std::string label, const Formula& row_count = dim::m,
                                              const Formula& column_count = dim::n) {
  return {{std::move(label), internal::ArrayKind::image, true, row_count, column_count}};
}

/// `T` has the element type of each array.
template <class... T>
class Operation {
 public:
  explicit Operation(internal::Definition& definition) : definition_(&definition) {}

  /// The reference and the baseline. It takes a `Size` and one pointer for each array.
  template <class Function>
  Operation& set_loop(Function function) {
    static_assert(std::is_invocable_v<const Function&, Size, T*...>,
                  "gpuworth: the loop takes a Size, a pointer to const for each input, and a pointer for each output");
    definition_->run_loop = [function = std::move(function)](const Size& size, const internal::ArrayMemory* arrays) {
      std::apply(function, std::tuple<Size, T*...>{size, static_cast<T*>(take_next<T>(arrays).data)...});
    };
    return *this;
  }

  /// Adds the kernel launches. It takes a `Passes&`, a `Size` and one `Array` for each array.
  template <class Function>
  Operation& set_passes(Function function) {
    static_assert(std::is_invocable_v<const Function&, Passes&, Size, Array<T>...>,
                  "gpuworth: the function takes a Passes&, a Size, and one auto for each array");
    definition_->add_passes = [function = std::move(function)](Passes& passes, const Size& size,
                                                               const internal::ArrayMemory* arrays) {
      std::apply(function,
                 std::tuple<Passes&, Size, Array<T>...>{passes, size, make_array<T>(take_next<T>(arrays))...});
    };
    return *this;
  }

  /// The arithmetic operations of one run, for GFLOP/s, the roofline and run-time estimates.
  Operation& set_flop_count(const Formula& flop_count) {
    definition_->signature.flop_count = flop_count;
    return *this;
  }

  /// `relative` applies to floats, and `absolute` to every element type.
  Operation& set_tolerance(double relative, double absolute = 0) {
    definition_->signature.relative_tolerance = relative;
    definition_->signature.absolute_tolerance = absolute;
    return *this;
  }

 private:
  /// A braced list calls this from left to right.
  template <class>
  static const internal::ArrayMemory& take_next(const internal::ArrayMemory*& arrays) {
    return *arrays++;
  }
  template <class Item>
  static Array<Item> make_array(const internal::ArrayMemory& memory) {
    return {memory.data, memory.byte_count / sizeof(Item)};
  }

  internal::Definition* definition_;
};

class Plugin {
 public:
  /// `arrays` are the inputs, then the outputs.
  template <class... T>
  Operation<T...> add_operation(std::string name, Size default_size, const ArrayDeclaration<T>&... arrays) {
    definitions.push_back(
        internal::Definition{internal::Signature{std::move(name), default_size, {arrays.signature...}}});
    return Operation<T...>(definitions.back());
  }

  std::deque<internal::Definition> definitions;
};

}  // namespace gpuworth::plugin

// The standard library's types cross the boundary, so its ABI is part of the version.
#ifdef _LIBCPP_VERSION
#define GPUWORTH_PLUGIN_ABI GPUWORTH_PLUGIN_VERSION " with libc++"
#elif defined(_GLIBCXX_DEBUG) || !_GLIBCXX_USE_CXX11_ABI
#define GPUWORTH_PLUGIN_ABI GPUWORTH_PLUGIN_VERSION " with the debug or pre-C++11 ABI of libstdc++"
#else
#define GPUWORTH_PLUGIN_ABI GPUWORTH_PLUGIN_VERSION " with libstdc++"
#endif

/// Starts the function that adds the operations to `parameter`, a `Plugin&`. gpuworth finds the marker in the file's
/// bytes, so that it can refuse another version without running any of it.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define GPUWORTH_PLUGIN(parameter)                                                \
  extern "C" [[gnu::visibility("default")]] const char gpuworth_plugin_marker[] = \
      "gpuworth plugin ABI: " GPUWORTH_PLUGIN_ABI;                                \
  extern "C" [[gnu::visibility("default")]] void gpuworth_define_plugin(::gpuworth::plugin::Plugin& parameter)
// NOLINTEND(bugprone-macro-parentheses)
