#include <gtest/gtest.h>

#include <cfloat>
#include <cmath>

#include "tests/conformance/subject.h"

namespace gpuworth::conformance {
namespace {

Shape array_of(size_t count, ElementType type = ElementType::f32) {
  return {.operation = &add_operation, .type = type, .n = count};
}

TEST(Add, EitherSideOfEveryVectorAndGroup) {
  for_each_method(add_operation, [](Device& device, const MethodDescriptor& method) {
    for (const ElementType type : {ElementType::f32, ElementType::u32}) {
      for (const size_t edge : {2, 4, 16, 128, 256, 1024, 16'384, 131'072}) {
        for (const size_t count : {edge - 1, edge, edge + 1})
          expect_correct(device, method, array_of(count, type), Fill::standard);
      }
      expect_correct(device, method, {.operation = &add_operation, .type = type, .m = 1031, .n = 7, .batch = 3},
                     Fill::standard);
    }
  });
}

TEST(Add, InfinitiesNansAndSubnormals) {
  const std::array<float, 9> odd{0, -0.0F, FLT_TRUE_MIN, -FLT_MIN / 2, FLT_MIN, FLT_MAX, INFINITY, -INFINITY, NAN};
  const Inputs inputs = inputs_from(
      {.operation = &add_operation, .type = ElementType::f32, .m = odd.size(), .n = odd.size()},
      [&](size_t row, size_t) { return odd.at(row); }, [&](size_t, size_t column) { return odd.at(column); });
  for_each_method(add_operation, [&](Device& device, const MethodDescriptor& method) {
    expect_correct(device, method, inputs, device.get_transfer_modes().front());
  });
}

TEST(Add, EveryTransferMode) {
  for_each_method(add_operation, [](Device& device, const MethodDescriptor& method) {
    for (const Transfer transfer : device.get_transfer_modes()) {
      for (const size_t count : {1, 1009, 3'000'017}) {
        expect_correct(device, method, generate_inputs(array_of(count), Fill::standard, 1), transfer);
      }
    }
  });
}

// Past 65,535 groups, and past the 128 MiB that llvmpipe and GLES allow in one binding.
TEST(Add, LargerThanOneBinding) {
  const Inputs inputs = generate_inputs(array_of(34'000'003), Fill::standard, 1);
  for_each_method(add_operation, [&](Device& device, const MethodDescriptor& method) {
    expect_correct_once(device, method, inputs, device.get_transfer_modes().back());
  });
}

}  // namespace
}  // namespace gpuworth::conformance
