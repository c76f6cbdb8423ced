// The fused tensor-core kernel of `cuda/tuned`. On cards other than Hopper, these shapes test the default kernel.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cmath>

#include "core/base/random.h"
#include "tests/conformance/cuda_routes.h"

namespace gpuworth::conformance {
namespace {

void expect_correct_on_route(Device& device, const MethodDescriptor& method, const Shape& shape,
                             std::string_view route) {
  const ForcedVariant variant(find_variant_index(device, method, shape, route));
  for (const Fill fill : {Fill::standard, Fill::exact}) expect_correct(device, method, shape, fill);
}

float draw_element(size_t row, size_t column) { return random_float(row, column); }

TEST(MatmulFused, EveryTileSizeIsCorrectAtEveryAlignment) {
  for_each_cuda_tuned([](Device& device, const MethodDescriptor& method) {
    for (size_t side = 16; side <= 112; side += 16) {
      for (size_t offset = 0; offset < 4; ++offset) {
        const size_t k = 320 + (side / 16 + offset) % 4 + 8 * offset;
        expect_correct_on_route(device, method, make_f32_shape(16'893, side - offset, k),
                                fmt::format("fused, 128x{} tiles", side));
        expect_correct_on_route(device, method, make_f32_shape(side - 1, 16'896 - offset, k),
                                fmt::format("fused, {}x128 tiles", side));
      }
    }
  });
}

TEST(MatmulFused, BatchesSlicesAndManyTilesForEachBlock) {
  std::vector shapes{make_f32_shape(102, 481, 5565), make_f32_shape(797, 30, 6399), make_f32_shape(7910, 1363, 58),
                     make_f32_shape(127, 95, 33, 1001), make_f32_shape(61, 255, 2051, 7)};
  for (Shape shape : {make_f32_shape(43, 231, 270, 183), make_f32_shape(253, 79, 201, 131)}) {
    shapes.push_back(shape);
    shape.shared_a = true;
    shapes.push_back(shape);
    std::swap(shape.shared_a, shape.shared_b);
    shapes.push_back(shape);
  }
  for_each_cuda_tuned([&](Device& device, const MethodDescriptor& method) {
    for (const Shape& shape : shapes) expect_correct_on_route(device, method, shape, "fused");
  });
}

TEST(MatmulFused, EveryTransferMode) {
  for_each_cuda_tuned([](Device& device, const MethodDescriptor& method) {
    for (const Shape& shape : {make_f32_shape(20'001, 70, 515), make_f32_shape(43, 231, 270, 183)}) {
      const ForcedVariant variant(find_variant_index(device, method, shape, "fused"));
      for (const Transfer transfer : device.get_transfer_modes())
        expect_correct(device, method, generate_inputs(shape, Fill::standard, 1), transfer);
    }
  });
}

// In the batch, a matrix's last k-tile also loads the next matrix's first rows, and a block has over 32 tiles.
TEST(MatmulFused, FallsBackToFp32OnlyBeyondTheSplitsRange) {
  for_each_cuda_tuned([](Device& device, const MethodDescriptor& method) {
    for (const Shape& shape :
         {make_f32_shape(6001, 70, 2051), make_f32_shape(70, 6001, 2051), make_f32_shape(127, 47, 91, 4401)}) {
      const ForcedVariant variant(find_variant_index(device, method, shape, "fused"));
      for (const float value : {NAN, -INFINITY, 0x1p120F, 0x1p100F, 0x1p90F, 0x1p-149F}) {
        SCOPED_TRACE(value);
        const Inputs inputs = inputs_from(shape, draw_element, [&](size_t row, size_t column) {
          return row % (1100 * shape.k) == 1 && column == 5 ? value : draw_element(~row, column);
        });
        expect_correct(device, method, inputs, device.get_transfer_modes().front());
        if (!has_known_routes(device)) continue;
        const bool fits_split = std::isnan(value) ? shape.batch == 1 : std::abs(value) < 0x1p96F;
        EXPECT_THAT(prepare_run(device, method, inputs)->get_kernel_variant(),
                    testing::HasSubstr(fits_split ? "6 BF16 products" : "some in FP32"));
      }
    }
  });
}

// Only a NaN among a sum's own terms may make it a NaN, also where other sums of its tile overflow when scaled.
TEST(MatmulFused, NansStayInTheirRowsAndColumns) {
  for_each_cuda_tuned([](Device& device, const MethodDescriptor& method) {
    for (const Shape& shape : {make_f32_shape(6001, 70, 2051), make_f32_shape(45, 6001, 2051),
                               make_f32_shape(43, 231, 270, 183), make_f32_shape(253, 79, 201, 131)}) {
      const ForcedVariant variant(find_variant_index(device, method, shape, "fused"));
      for (const float large_value : {0x1p31F, 0x1p50F}) {
        const auto draw_with_nans = [&](size_t line, size_t step) {
          if (step % shape.k == 7) return line % 3 == 0 ? large_value : -large_value;
          return random_bits(line, step) % (8 * shape.k) == 0 ? NAN : draw_element(line, step);
        };
        const Inputs inputs =
            inputs_from(shape, draw_with_nans, [&](size_t row, size_t column) { return draw_with_nans(~column, row); });
        expect_correct(device, method, inputs, device.get_transfer_modes().front());
      }
    }
  });
}

}  // namespace
}  // namespace gpuworth::conformance
