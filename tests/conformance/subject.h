#pragma once

#include <cstdlib>
#include <functional>

#include "core/measurement/benchmark_instance.h"
#include "core/operations/problem_shape.h"
#include "tests/support/test_registry.h"

namespace gpuworth::conformance {

/// The backend under test, which the command line names.
struct Subject {
  BackendDescriptor backend;
  DeviceOptions options;
  size_t device_count = 0;
};
Subject& subject();

/// Calls `test` for every method of the operation on every device.
void for_each_method(const OperationDescriptor& operation,
                     const std::function<void(Device&, const MethodDescriptor&)>& test);

/// Runs twice, each time into a poisoned and guarded output, and expects right and equal answers.
/// Returns the output, or nothing if the method does not offer this type.
std::vector<std::byte> expect_correct(Device& device, const MethodDescriptor& method, const Inputs& inputs,
                                      Transfer transfer);
void expect_correct(Device& device, const MethodDescriptor& method, const Shape& shape, Fill fill = Fill::exact);

/// For problems too slow to run twice.
void expect_correct_once(Device& device, const MethodDescriptor& method, const Inputs& inputs, Transfer transfer);

inline Shape make_f32_shape(size_t m, size_t n, size_t k, size_t batch = 1) {
  return {.operation = &matmul_operation, .type = ElementType::f32, .m = m, .n = n, .k = k, .batch = batch};
}

/// f32 inputs that the test computes, element by element.
Inputs inputs_from(const Shape& shape, const std::function<float(size_t row, size_t column)>& a,
                   const std::function<float(size_t row, size_t column)>& b);

/// Uploads the inputs, and runs the kernel once, without verifying it.
inline std::unique_ptr<Run> prepare_run(Device& device, const MethodDescriptor& method, const Inputs& inputs) {
  auto run = device.prepare(method, inputs.shape, {device.get_transfer_modes().front()});
  for (size_t index = 0; index < inputs.sources.size(); ++index)
    inputs.sources[index].read_in_parallel(0, run->get_host_operands().inputs[index]);
  run->upload();
  run->compute();
  return run;
}

/// While it lives, `tuned` methods take this variant instead of timing them.
class ForcedVariant {
 public:
  explicit ForcedVariant(size_t index) { setenv("GPUWORTH_VARIANT", std::to_string(index).c_str(), 1); }
  ForcedVariant(const ForcedVariant&) = delete;
  ForcedVariant& operator=(const ForcedVariant&) = delete;
  ~ForcedVariant() { unsetenv("GPUWORTH_VARIANT"); }
};

}  // namespace gpuworth::conformance
