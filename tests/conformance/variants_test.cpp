// The autotuner's choice depends on timing, so these tests force each variant in turn.

#include <gtest/gtest.h>

#include "core/base/random.h"
#include "tests/conformance/subject.h"

namespace gpuworth::conformance {
namespace {

std::vector<Shape> list_variant_shapes(bool is_precompiled) {
  std::vector shapes{make_f32_shape(29, 782, 89), make_f32_shape(261, 135, 70), make_f32_shape(5, 17, 301, 33)};
  shapes[1].type = ElementType::u32;
  if (!is_precompiled) return shapes;  // Each new shape may need compiling.
  auto draw = [index = uint64_t{0}](size_t max_bits) mutable {
    const size_t limit = size_t{2} << random_bits(14, index++) % max_bits;
    return 1 + random_bits(14, index++) % limit;
  };
  for (size_t index = 0; index < 60; ++index) {
    Shape& shape = shapes.emplace_back(make_f32_shape(draw(8), draw(8), draw(9), index % 3 == 0 ? draw(3) : 1));
    shape.type = index % 4 == 0 ? ElementType::u32 : ElementType::f32;
    shape.shared_b = index % 6 == 0 && shape.batch > 1;
  }
  return shapes;
}

TEST(Matmul, EveryVariantOfTunedIsCorrect) {
  const bool is_host = subject().backend.is_host;
  for_each_method(matmul_operation, [&](Device& device, const MethodDescriptor& method) {
    if (method.role != MethodRole::tuned) return;
    const size_t max_variant_count = is_host ? 12 : device.get_info().kind == DeviceKind::gpu ? 8 : 4;
    for (size_t index = 0; index < max_variant_count; ++index) {
      SCOPED_TRACE(index);
      const ForcedVariant variant(index);
      for (const Shape& shape : list_variant_shapes(is_host || subject().backend.dialect == Dialect::cuda))
        expect_correct(device, method, shape, Fill::standard);
    }
  });
}

TEST(Matmul, EveryDirectKernelIsCorrect) {
  if (subject().backend.dialect != Dialect::cuda) GTEST_SKIP() << "only CUDA has these kernels";
  for_each_method(matmul_operation, [](Device& device, const MethodDescriptor& method) {
    if (method.role != MethodRole::tuned) return;
    // The direct variants are among the first four.
    for (size_t index = 0; index < 4; ++index) {
      SCOPED_TRACE(index);
      const ForcedVariant variant(index);
      for (const size_t side : {1, 2, 3, 7}) {
        for (const auto [length, k, batch] :
             std::to_array<std::array<size_t, 3>>({{2203, 515, 1}, {9, 70'001, 1}, {67, 25, 5}})) {
          for (const ElementType type : {ElementType::f32, ElementType::u32}) {
            expect_correct(device, method, {&matmul_operation, type, length, side, k, batch}, Fill::standard);
            expect_correct(device, method, {&matmul_operation, type, side, length, k, batch}, Fill::standard);
          }
        }
      }
    }
  });
}

}  // namespace
}  // namespace gpuworth::conformance
