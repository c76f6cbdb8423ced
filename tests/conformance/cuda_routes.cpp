#include "tests/conformance/cuda_routes.h"

#include <gtest/gtest.h>

namespace gpuworth::conformance {

void for_each_cuda_tuned(const std::function<void(Device&, const MethodDescriptor&)>& test) {
  if (subject().backend.name != "cuda") GTEST_SKIP();
  for_each_method(matmul_operation, [&](Device& device, const MethodDescriptor& method) {
    if (method.id == "cuda/tuned") test(device, method);
  });
}

bool has_known_routes(const Device& device) {
  const DeviceInfo& info = device.get_info();
  return (info.name.contains("H100 80GB") || info.name == "NVIDIA H200") && info.driver.ends_with("sm_90");
}

size_t find_variant_index(Device& device, const MethodDescriptor& method, const Shape& shape, std::string_view route) {
  constexpr size_t max_variant_count = 8;
  const Inputs inputs = generate_inputs(shape, Fill::standard, 1);
  for (size_t index = 0; index < max_variant_count; ++index) {
    const ForcedVariant variant(index);
    if (prepare_run(device, method, inputs)->get_kernel_variant().contains(route)) return index;
  }
  EXPECT_FALSE(has_known_routes(device)) << format_problem_title(shape) << " has no variant with route " << route;
  return 0;
}

}  // namespace gpuworth::conformance
