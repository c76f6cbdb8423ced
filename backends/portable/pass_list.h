#pragma once

#include <functional>
#include <vector>

#include "backends/dsl/recorder.h"
#include "backends/gpu/launch_config.h"
#include "gpuworth/kernel.h"

namespace gpuworth::portable {

/// An input, an output or a scratch array, which becomes a kernel argument with elements of any type.
struct ArrayHandle {
  /// On the host, the array's memory. On a GPU, it only identifies the buffer: never offset or dereference it.
  void* data = nullptr;
  size_t byte_count = 0;

  template <class T, Role role>
  [[nodiscard]] detail::ArrayArgument<T, role> make_argument() const {
    return {divide_up(byte_count, sizeof(T)), data};
  }
  template <class T>
  [[nodiscard]] auto as_input() const {
    return make_argument<T, Role::in>();
  }
  template <class T>
  [[nodiscard]] auto as_output() const {
    return make_argument<T, Role::out>();
  }
  template <class T>
  [[nodiscard]] auto as_inout() const {
    return make_argument<T, Role::inout>();
  }
};

/// The kernel calls of one run of a method, in order. Each pass sees what the earlier ones wrote.
class PassList {
 public:
  using ScratchAllocator = std::function<void*(size_t byte_count)>;

  PassList(const Shape& shape, const gpu::GroupLimits& limits, PerArray<ArrayHandle> arrays, ScratchAllocator allocate)
      : shape_(shape), limits_(limits), arrays_(std::move(arrays)), allocate_(std::move(allocate)) {}

  /// Of one partition, if the operation has partitions.
  [[nodiscard]] const Shape& get_shape() const { return shape_; }
  [[nodiscard]] const gpu::GroupLimits& get_limits() const { return limits_; }
  [[nodiscard]] ArrayHandle get_input(size_t index) const { return arrays_.inputs.at(index); }
  [[nodiscard]] ArrayHandle get_output(size_t index = 0) const { return arrays_.outputs.at(index); }
  /// An array that stays on the device between passes. Its contents are undefined at the start of a run.
  ArrayHandle allocate_scratch(size_t byte_count) { return {allocate_(byte_count), byte_count}; }

  /// The arrays of `call` come from this list's handles.
  void add_call(Call call) { calls_.push_back(std::move(call)); }
  template <class Body, class... Arguments>
  void add_pass(const Kernel<Body>& kernel, const Arguments&... arguments) {
    add_call(kernel.call(arguments...));
  }

  [[nodiscard]] const std::vector<Call>& get_calls() const { return calls_; }

 private:
  Shape shape_;
  gpu::GroupLimits limits_;
  PerArray<ArrayHandle> arrays_;
  ScratchAllocator allocate_;
  std::vector<Call> calls_;
};

}  // namespace gpuworth::portable
