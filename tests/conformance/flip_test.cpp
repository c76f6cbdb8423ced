#include <gtest/gtest.h>

#include "tests/conformance/subject.h"

namespace gpuworth::conformance {
namespace {

Shape picture(size_t width, size_t height, ElementType type = ElementType::rgb8) {
  return {.operation = &flip_operation, .type = type, .m = height, .n = width};
}

// Rows that are not a whole number of words are where padding is forgotten, or wrongly assumed.
TEST(Flip, EveryWidthModulo16) {
  for_each_method(flip_operation, [](Device& device, const MethodDescriptor& method) {
    for (const ElementType type : {ElementType::rgb8, ElementType::rgba8}) {
      for (size_t width = 1; width <= 16; ++width) {
        expect_correct(device, method, picture(width, 7, type));
        expect_correct(device, method, picture(352 + width, 19, type));
      }
    }
  });
}

// The usual mistake is row `height - y`, one past the end. The guards catch it on any height.
TEST(Flip, OneRowAndOnePixel) {
  for_each_method(flip_operation, [](Device& device, const MethodDescriptor& method) {
    for (const Shape& shape : {picture(1, 1), picture(4099, 1), picture(1, 2), picture(320, 240)})
      expect_correct(device, method, shape);
  });
}

// One thread a row in a single block stops at 1,024 rows, and a grid's y axis at 65,535.
TEST(Flip, MoreRowsThanABlockOrAnAxis) {
  for_each_method(flip_operation, [](Device& device, const MethodDescriptor& method) {
    for (const size_t height : {1023, 1024, 1025, 2053, 70'001}) expect_correct(device, method, picture(13, height));
  });
}

TEST(Flip, EveryTransferMode) {
  for_each_method(flip_operation, [](Device& device, const MethodDescriptor& method) {
    for (const Transfer transfer : device.get_transfer_modes()) {
      for (const Shape& shape :
           {picture(5, 3), picture(640, 480), picture(1001, 1531), picture(333, 777, ElementType::rgba8)}) {
        expect_correct(device, method, generate_inputs(shape, Fill::exact, 1), transfer);
      }
    }
  });
}

TEST(Flip, LargerThanTheCaches) {
  for_each_method(flip_operation, [](Device& device, const MethodDescriptor& method) {
    expect_correct(device, method, picture(4001, 3001));
  });
}

}  // namespace
}  // namespace gpuworth::conformance
