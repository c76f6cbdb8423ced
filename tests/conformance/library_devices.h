#pragma once

#include <gtest/gtest.h>

#include <list>

#include "backends/gpu/compiled_plan.h"
#include "backends/runtime/storage.h"
#include "core/base/error.h"
#include "gpuworth/kernel.h"
#include "tests/conformance/subject.h"

namespace gpuworth::portable {

/// Calls `test` with every device of the backend under test.
inline void for_each_device(const std::function<void(const DeviceInfo&)>& test) {
  const conformance::Subject& subject = conformance::subject();
  if (subject.options.gl_api == GlApi::es) GTEST_SKIP() << "the library uses desktop GL";
  for (const DeviceInfo& device : subject.backend.find_devices(subject.options)) {
    SCOPED_TRACE(device.name);
    test(device);
  }
}

/// Runs a call on an open device, with the options of the test rather than the library's.
inline void execute_on_device(gpu::GpuDevice& device, const Call& call) {
  const Plan plan(call);
  const CompiledPlan compiled(device, plan);
  if (call.range.threads() == 0) return;
  uint32_t error_word = 0;
  std::list<detail::Storage> arrays;
  for (const Argument& argument : call.arguments) {
    if (argument.role != Role::scalar) arrays.emplace_back(argument);
  }
  if (plan.checks_subscripts()) arrays.emplace_back(Argument{Role::inout, Type::u32, 0, 1, &error_word});
  std::vector<gpu::Binding> bindings;
  for (detail::Storage& array : arrays) {
    bindings.push_back(array.binding(device));
    array.upload(device);
  }
  compiled.bind(bindings)();
  device.wait_for_queue(gpu::QueueKind::compute);
  for (detail::Storage& array : arrays) {
    array.changed_on_device();
    array.download(device);
    array.drop_buffer(device);
  }
  plan.throw_if_out_of_bounds(error_word);
}

using Executor = std::function<void(const Call&)>;

/// As `for_each_device`, and for GLES too.
inline void for_each_executor(const std::function<void(const Executor&)>& test) {
  const conformance::Subject& subject = conformance::subject();
  if (subject.options.gl_api != GlApi::es) {
    return for_each_device(
        [&](const DeviceInfo& device) { test([&](const Call& call) { detail::execute(device.id, call); }); });
  }
  for (size_t index = 0; index < subject.device_count; ++index) {
    const auto device = subject.backend.open_device(index, subject.options);
    test([&](const Call& call) { execute_on_device(dynamic_cast<gpu::GpuDevice&>(*device), call); });
  }
}

/// The message of the exception that `work` must throw.
template <class Exception = Error>
std::string error_of(const std::function<void()>& work) {
  try {
    work();
  } catch (const Exception& error) {
    return error.what();
  }
  return "nothing was thrown";
}

#define EXPECT_HOLDS(text, part) EXPECT_PRED_FORMAT2(testing::IsSubstring, part, text)

}  // namespace gpuworth::portable
