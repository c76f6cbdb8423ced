// The operations whose GPU kernels are written once.

#include <gtest/gtest.h>

#include <cfloat>
#include <cmath>

#include "backends/portable/operation_kernels.h"
#include "core/base/embedded.h"
#include "tests/conformance/subject.h"

namespace gpuworth::conformance {
namespace {

const OperationDescriptor& get_operation(std::string_view name) {
  return parse_operation(get_test_registry().get_operations(), "name", name);
}

Shape make_sized_shape(std::string_view name, std::string_view size, std::optional<ElementType> type = {}) {
  Shape shape = make_shape(get_operation(name), parse_size(get_operation(name), size));
  shape.type = type.value_or(shape.type);
  return shape;
}

void expect_shape_correct(Device& device, const MethodDescriptor& method, const Shape& shape) {
  expect_correct(device, method, shape, is_pixel(shape.type) ? Fill::exact : Fill::standard);
}

void expect_sizes_correct(std::string_view name, std::initializer_list<std::string_view> sizes,
                          std::optional<ElementType> type = {}) {
  for_each_method(get_operation(name), [&](Device& device, const MethodDescriptor& method) {
    for (const std::string_view size : sizes) expect_shape_correct(device, method, make_sized_shape(name, size, type));
  });
}

void expect_values_correct(const Shape& shape, const std::vector<float>& values) {
  const Extent extent = describe_arrays(shape).inputs[0].extent;
  const Inputs inputs{shape, {source_viewing("values", shape.type, extent, std::as_bytes(std::span(values)))}, {}};
  for_each_method(*shape.operation, [&](Device& device, const MethodDescriptor& method) {
    expect_correct(device, method, inputs, device.get_transfer_modes().back());
  });
}

TEST(Transpose, EitherSideOfEveryTile) {
  expect_sizes_correct("transpose", {"1x1", "3x1001", "1001x3", "31x33", "65x63", "259x192", "272x128", "530x129"});
}

TEST(Transpose, EveryVariantOfTunedAtEveryRemainder) {
  if (!subject().backend.is_host) GTEST_SKIP() << "only the host has several variants";
  std::vector<std::string> sizes{"301x515", "515x301", "3x50001", "50001x3", "21x7001", "7001x21"};  // Several tasks.
  for (const size_t side : {1, 2, 3, 4, 5, 8, 11, 15, 16, 17, 29, 32, 35, 36, 67, 68}) {
    sizes.push_back(fmt::format("{}x1027", side));
    sizes.push_back(fmt::format("1029x{}", side));
  }
  for_each_method(get_operation("transpose"), [&](Device& device, const MethodDescriptor& method) {
    if (method.role != MethodRole::tuned) return;
    for (size_t index = 0; index < 5; ++index) {
      SCOPED_TRACE(index);
      const ForcedVariant variant(index);
      for (const std::string& size : sizes) expect_shape_correct(device, method, make_sized_shape("transpose", size));
    }
  });
}

TEST(Transpose, KeepsTheBitsOfNansAndSubnormals) {
  std::vector<float> values(17 * 17, FLT_TRUE_MIN);
  for (uint32_t index = 0; index < values.size(); index += 2) values[index] = std::bit_cast<float>(0x7F800001 + index);
  expect_values_correct(make_sized_shape("transpose", "17"), values);
}

TEST(Sum, EitherSideOfEveryVectorAndPass) {
  expect_sizes_correct("sum", {"1", "2", "7", "1023", "1025"});
  expect_sizes_correct("sum", {"8193", "1031x1021"}, ElementType::u32);
}

TEST(Sum, InfinityAndNan) {
  for (const float last : {INFINITY, -INFINITY, NAN})
    expect_values_correct(make_sized_shape("sum", "3"), {1, INFINITY, last});
}

TEST(Histogram, EveryTailAndSeveralGroups) {
  expect_sizes_correct("histogram", {"1x1", "5x1", "16x1", "333x167", "2053x1451"});
  expect_sizes_correct("histogram", {"333x167"}, ElementType::rgba8);
}

TEST(Blur, EveryRowAlignmentAndTinyImages) {
  expect_sizes_correct("blur", {"1x1", "2x7", "15x3", "16x1", "17x41", "161x19", "162x6", "323x5"});
  expect_sizes_correct("blur", {"3x2", "121x18"}, ElementType::rgba8);
}

TEST(Mandelbrot, WholeSet) { expect_sizes_correct("mandelbrot", {"1x1", "7x17", "131x77"}); }

TEST(Mandelbrot, RowsShorterThanAVectorOrLongerThanATask) {
  expect_sizes_correct("mandelbrot", {"1x2003", "2x1001", "25x83", "49x41", "4099x2"});
}

TEST(Mandelbrot, WhereRoundingDecidesTheCount) {
  for (const std::vector<float>& viewport : {std::vector{-0.7757F, 0.1365F, 1e-6F}, {-2.000005F, 2e-6F, 2e-7F}})
    expect_values_correct(make_sized_shape("mandelbrot", "61x23"), viewport);
}

TEST(Nbody, EitherSideOfEveryTile) { expect_sizes_correct("nbody", {"1", "2", "127", "129", "1031"}); }

TEST(Nbody, ADistanceThatOverflowsAffectsNoOtherBody) {
  for (const float x : {1e20F, INFINITY})
    expect_values_correct(make_sized_shape("nbody", "3"),
                          {0, 0, 0, 1, 1, 1, 1, 1, 2, 3, 1, 1, 1, 1, x, 0, 0, 1, 1, 1, 1});
}

/// Software devices get smaller tiles than GPUs do. This gives them a GPU's launches, within their own limits.
TEST(TunedKernels, WithTheLaunchesOfAGpu) {
  if (subject().backend.dialect != Dialect::glsl) GTEST_SKIP() << "PoCL takes seconds to compile these kernels";
  const auto device = subject().backend.open_device(0, subject().options);
  const std::array shapes{make_sized_shape("transpose", "129x67"), make_sized_shape("transpose", "136x72"),
                          make_sized_shape("sum", "20001"),        make_sized_shape("histogram", "333x167"),
                          make_sized_shape("blur", "161x35"),      make_sized_shape("nbody", "515")};
  for (const Shape& shape : shapes) {
    const auto tuned =
        std::ranges::find(portable::get_tuned_kernels(), shape.operation, &portable::PortableKernel::operation);
    const auto add_gpu_passes = [&](portable::PassList& passes) {
      gpu::GroupLimits limits = passes.get_limits();
      limits.kind = DeviceKind::gpu;
      portable::PassList gpu_passes(shape, limits, {{passes.get_input(0)}, {passes.get_output()}},
                                    [&](size_t byte_count) { return passes.allocate_scratch(byte_count).data; });
      tuned->add_passes(gpu_passes);
      for (const portable::Call& call : gpu_passes.get_calls()) passes.add_call(call);
    };
    const portable::PortableKernel kernel{shape.operation, add_gpu_passes};
    MethodTable table(subject().backend.name, "", "");
    expect_shape_correct(*device, portable::add_gpu_method(table, kernel, Dialect::glsl), shape);
  }
}

TEST(KernelTemplates, AreCorrect) {
  if (!subject().backend.dialect) GTEST_SKIP() << "the host runs no kernel files";
  const auto device = subject().backend.open_device(0, subject().options);
  for (const portable::PortableKernel& kernel : portable::get_naive_kernels()) {
    const OperationDescriptor& operation = *kernel.operation;
    const std::string path = fmt::format("assets/kernels/{}{}", operation.name, subject().backend.kernel_extension);
    const MethodDescriptor method{.operation = &operation, .id = path, .user_source = std::string(embedded_file(path))};
    expect_shape_correct(*device, method, make_shape(operation, operation.self_test_size));
  }
}

}  // namespace
}  // namespace gpuworth::conformance
