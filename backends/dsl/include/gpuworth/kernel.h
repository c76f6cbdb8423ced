#pragma once

#include <algorithm>

#include "gpuworth/arrays.h"
#include "gpuworth/atomics.h"
#include "gpuworth/groups.h"

// The loop over threads takes in the whole body and is vectorised, even at -O2. As on the GPUs, it never
// fuses a product with a sum.
#if defined(__GNUC__) && !defined(__clang__)
#define GPUWORTH_THREAD_LOOP [[gnu::flatten, gnu::optimize("fp-contract=off", "vect-cost-model=dynamic")]]
#else
#define GPUWORTH_THREAD_LOOP [[gnu::flatten]]
#endif

namespace gpuworth::portable {
namespace detail {

/// How an argument of `execute` reaches the body.
template <class T>
struct Passing {
  static_assert(Number<T>,
                "gpuworth: an argument is a float, an int32_t, a uint32_t, or an array inside in(), out() or inout()");

  static Argument erased(T scalar) { return {Role::scalar, type_of<T>, std::bit_cast<uint32_t>(scalar)}; }

  template <Mode mode, bool checked>
  static Value<T, mode> parameter(const Call* call, uint32_t argument) {
    if constexpr (mode == Mode::plain) {
      return {{}, std::bit_cast<T>(call->arguments[argument].bits)};
    } else {
      return {{}, record(Operator::scalar, type_of<T>, {}, argument)};
    }
  }
};

template <class T, Role role>
struct Passing<ArrayArgument<T, role>> {
  static Argument erased(const ArrayArgument<T, role>& array) { return array.erased; }

  template <Mode mode, bool checked>
  static View<T, role, mode, checked> parameter(const Call* call, uint32_t argument) {
    if constexpr (mode == Mode::plain) {
      return {call, argument};
    } else {
      return View<T, role, mode, checked>(record(Operator::argument_array, type_of<T>, {}, argument));
    }
  }
};

inline Id<Mode::recording> record_id(const Range& /*range*/) {
  using enum Builtin;
  return {record_builtin(x),     record_builtin(y),      record_builtin(z),    record_builtin(index),
          record_builtin(width), record_builtin(height), record_builtin(depth)};
}

template <class Body, class ThreadId, class... Parameters>
void record_thread(const Body& body, const ThreadId& id, const Parameters&... parameters) {
  static_assert(std::is_invocable_v<const Body&, const ThreadId&, const Parameters&...>,
                "gpuworth: the body must take `auto id` and one `auto` for each argument, and cannot be mutable");
  static_assert(std::is_void_v<decltype(body(id, parameters...))>,
                "gpuworth: a kernel returns nothing; write its result to an out() array");
  body(id, parameters...);
}

/// The parameters are copies, so that the compiler knows that no store changes them.
template <class Body, class... Parameters>
GPUWORTH_THREAD_LOOP void run_threads(const Body& body, const Range& range, size_t begin, size_t end,
                                      const Parameters... parameters) {  // NOLINT(performance-unnecessary-value-param)
  const auto at = [](size_t place) { return Value<uint32_t, Mode::plain>({}, {static_cast<uint32_t>(place), place}); };
  const auto [width, height, depth] = range.sides;
  size_t y = begin / width % height;
  size_t z = begin / width / height;
  for (size_t index = begin, x = begin % width; index < end; x = 0) {
    for (const size_t row_end = std::min(end, index + (width - x)); index < row_end; ++index, ++x) {
      const Id<Mode::plain> id{at(x), at(y), at(z), at(index), at(width), at(height), at(depth)};
      body(id, parameters...);
    }
    if (++y == height) {
      y = 0;
      ++z;
    }
  }
}

template <class... Arguments, class Body, class Threads, uint32_t... number>
void set_body(Call& call, const std::shared_ptr<const Body>& body, const Threads& threads,
              std::integer_sequence<uint32_t, number...> /*numbers*/) {
  call.record = [body, threads] {
    record_thread(*body, record_id(threads),
                  Passing<Arguments>::template parameter<Mode::recording, false>(nullptr, number)...);
  };
  // The CPU interprets the recording of a kernel with work-groups, because a C++ call cannot suspend at a barrier.
  if constexpr (std::same_as<Threads, Range>) {
    call.run = [body](const Call& given, bool checked, size_t begin, size_t end) {
      const auto run = [&]<bool checks>(std::bool_constant<checks>) {
        run_threads(*body, given.range, begin, end,
                    Passing<Arguments>::template parameter<Mode::plain, checks>(&given, number)...);
      };
      checked ? run(std::true_type{}) : run(std::false_type{});
    };
  }
}

}  // namespace detail

/// A loop's body, ready to run over any `Range` or `LaunchGrid`. Any thread may use it. Faults throw `Error`.
template <class Body>
class Kernel {
 public:
  Kernel(std::string name, std::vector<std::string> argument_names, Body body)
      : name_(std::move(name)),
        argument_names_(std::move(argument_names)),
        body_(std::make_shared<const Body>(std::move(body))) {}

  /// Runs on the first GPU that can, or else on the CPU's threads, and returns when it is done.
  template <class... Arguments, class Threads>
  Report execute(const Threads& threads, const Arguments&... arguments) const {
    return detail::execute({}, call(threads, arguments...));
  }

  /// Runs on "cpu", "cuda", "opencl" or "gl", or on a device such as "opencl:1", and on no other.
  template <class... Arguments, class Threads>
  Report execute_on(std::string_view device, const Threads& threads, const Arguments&... arguments) const {
    if (device.empty()) throw Error("execute_on needs the name of a device");
    return detail::execute(device, call(threads, arguments...));
  }

  /// What "cuda", "opencl" or "gl" would compile for this call. It needs no device.
  template <class... Arguments, class Threads>
  [[nodiscard]] std::string source(std::string_view backend, const Threads& threads,
                                   const Arguments&... arguments) const {
    return detail::source_of(backend, call(threads, arguments...));
  }

  /// The call shares ownership of the body.
  template <class... Arguments>
  [[nodiscard]] detail::Call call(const Range& range, const Arguments&... arguments) const {
    return make_call(range, range, arguments...);
  }

  template <class... Arguments>
  [[nodiscard]] detail::Call call(const LaunchGrid& grid, const Arguments&... arguments) const {
    detail::Call result = make_call(grid, grid.get_thread_range(), arguments...);
    result.grid = grid;
    return result;
  }

 private:
  template <class Threads, class... Arguments>
  [[nodiscard]] detail::Call make_call(const Threads& threads, const Range& range,
                                       const Arguments&... arguments) const {
    detail::Call result{name_, argument_names_, range, {detail::Passing<Arguments>::erased(arguments)...}, {}, {}};
    detail::set_body<Arguments...>(result, body_, threads,
                                   std::make_integer_sequence<uint32_t, sizeof...(Arguments)>{});
    return result;
  }

  std::string name_;
  std::vector<std::string> argument_names_;
  std::shared_ptr<const Body> body_;
};

template <class Body>
Kernel<Body> kernel(Body body) {
  return {"user", {}, std::move(body)};
}

/// The names appear in the generated source and in errors.
template <class Body>
Kernel<Body> kernel(std::string name, std::initializer_list<std::string> argument_names, Body body) {
  return {std::move(name), argument_names, std::move(body)};
}

}  // namespace gpuworth::portable

#undef GPUWORTH_THREAD_LOOP
