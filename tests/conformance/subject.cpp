#include "tests/conformance/subject.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "core/base/error.h"

namespace gpuworth::conformance {

Subject& subject() {
  static Subject chosen;
  return chosen;
}

void for_each_method(const OperationDescriptor& operation,
                     const std::function<void(Device&, const MethodDescriptor&)>& test) {
  for (size_t index = 0; index < subject().device_count; ++index) {
    const auto device = subject().backend.open_device(index, subject().options);
    for (const MethodDescriptor& method : subject().backend.methods) {
      if (method.operation != &operation) continue;
      if (method.get_unavailable_reason != nullptr && !method.get_unavailable_reason().empty()) continue;
      // Turing lacks its instructions.
      if (method.id == "cuda/mma" && device->get_info().driver.contains("sm_75")) continue;
      SCOPED_TRACE(fmt::format("{} on {}", method.id, device->get_info().name));
      test(*device, method);
    }
  }
}

std::vector<std::byte> expect_correct(Device& device, const MethodDescriptor& method, const Inputs& inputs,
                                      Transfer transfer) {
  if (!std::ranges::contains(method.get_element_types(), inputs.shape.type)) return {};
  SCOPED_TRACE(fmt::format("{}, {} transfers", format_problem_title(inputs.shape), name_of(transfer)));
  BenchmarkInstance instance(device, method, inputs, {transfer});
  const VerificationResult first = instance.run_first_call().samples.verification;
  EXPECT_TRUE(first.is_correct) << first.summary;
  std::vector output(instance.get_output().begin(), instance.get_output().end());
  const VerificationResult second = instance.collect_samples({}).verification;
  EXPECT_TRUE(second.is_correct) << "second run: " << second.summary;
  EXPECT_TRUE(std::ranges::equal(output, instance.get_output())) << "the second run gave another answer";
  return output;
}

void expect_correct(Device& device, const MethodDescriptor& method, const Shape& shape, Fill fill) {
  expect_correct(device, method, generate_inputs(shape, fill, shape.m + shape.n), device.get_transfer_modes().front());
}

void expect_correct_once(Device& device, const MethodDescriptor& method, const Inputs& inputs, Transfer transfer) {
  const VerificationResult check =
      BenchmarkInstance(device, method, inputs, {transfer}).run_first_call().samples.verification;
  EXPECT_TRUE(check.is_correct) << check.summary;
}

Inputs inputs_from(const Shape& shape, const std::function<float(size_t, size_t)>& a,
                   const std::function<float(size_t, size_t)>& b) {
  const auto source = [](Extent extent, const auto& value) {
    HostMemory memory(extent.elements() * sizeof(float));
    for (size_t i = 0; i < extent.elements(); ++i)
      data_as<float>(memory.bytes())[i] = value(i / extent.columns, i % extent.columns);
    return source_owning("computed", ElementType::f32, extent, std::move(memory));
  };
  const ArrayDescriptors arrays = describe_arrays(shape);
  return {shape, {source(arrays.inputs[0].extent, a), source(arrays.inputs[1].extent, b)}, {}};
}

}  // namespace gpuworth::conformance
