#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cfloat>
#include <cmath>

#include "core/base/random.h"
#include "tests/conformance/cuda_routes.h"

namespace gpuworth::conformance {
namespace {

/// Small integers have one right answer in any order of summation. This one owes nothing to the checker.
std::vector<float> exact_product(const Inputs& inputs) {
  const Shape& shape = inputs.shape;
  std::vector<float> a(get_a_extent(shape).elements());
  std::vector<float> b(get_b_extent(shape).elements());
  inputs.sources[0].read(0, std::as_writable_bytes(std::span(a)));
  inputs.sources[1].read(0, std::as_writable_bytes(std::span(b)));
  std::vector<float> c(shape.get_element_count());
  for (size_t row = 0; row < shape.batch * shape.m; ++row) {
    for (size_t p = 0; p < shape.k; ++p) {
      const float factor = a[row / shape.m * get_a_stride(shape) + row % shape.m * shape.k + p];
      const float* b_row = &b[row / shape.m * get_b_stride(shape) + p * shape.n];
      for (size_t j = 0; j < shape.n; ++j) c[row * shape.n + j] += factor * b_row[j];
    }
  }
  return c;
}

/// On random floats, on full-range u32, and on small integers, which must come out exact.
void expect_correct_on_all_data(Device& device, const MethodDescriptor& method, Shape shape) {
  expect_correct(device, method, shape, Fill::standard);
  const Inputs integers = generate_inputs(shape, Fill::exact, 7);
  const auto output = expect_correct(device, method, integers, device.get_transfer_modes().front());
  const auto expected = exact_product(integers);
  EXPECT_TRUE(std::equal(expected.begin(), expected.end(), data_as<float>(std::span(output))))
      << format_problem_title(shape) << " is not exact";
  shape.type = ElementType::u32;
  expect_correct(device, method, shape, Fill::standard);
}

void expect_correct_on_all_data(const std::vector<Shape>& shapes) {
  for_each_method(matmul_operation, [&](Device& device, const MethodDescriptor& method) {
    // Software devices run this kernel slowly, and the library's tests cover its code generation there.
    const bool is_sampled = device.get_info().kind == DeviceKind::cpu && method.id.ends_with("portable-tiled");
    for (size_t index = 0; index < shapes.size(); index += is_sampled ? 5 : 1)
      expect_correct_on_all_data(device, method, shapes[index]);
  });
}

/// The tiled rungs spend a whole tile on each tiny matrix, so a long batch takes a processor many seconds a run.
bool crawls_through_batches(const Device& device, const MethodDescriptor& method) {
  return device.get_info().kind == DeviceKind::cpu && method.id.ends_with("tiled");
}

TEST(Matmul, OnesAndPrimes) {
  expect_correct_on_all_data({make_f32_shape(1, 1, 1), make_f32_shape(1, 7, 1), make_f32_shape(7, 1, 1),
                              make_f32_shape(1, 1, 7), make_f32_shape(2, 3, 5), make_f32_shape(37, 53, 1),
                              make_f32_shape(1, 131, 67), make_f32_shape(131, 1, 67), make_f32_shape(97, 101, 103),
                              make_f32_shape(3, 259, 211), make_f32_shape(259, 5, 211)});
}

TEST(Matmul, EitherSideOfEveryTile) {
  std::vector<Shape> shapes;
  for (const size_t tile : {4, 8, 12, 16, 32, 64, 128}) {
    shapes.insert(shapes.end(), {make_f32_shape(tile, tile, tile), make_f32_shape(tile - 1, tile + 1, tile),
                                 make_f32_shape(tile + 1, tile, tile - 1), make_f32_shape(tile, tile - 1, tile + 1)});
  }
  for (const size_t edge : {240, 256, 512, 1024}) {
    for (const size_t side : {edge - 1, edge, edge + 1})
      shapes.insert(shapes.end(),
                    {make_f32_shape(side, 20, 12), make_f32_shape(12, side, 20), make_f32_shape(20, 12, side)});
  }
  expect_correct_on_all_data(shapes);
}

TEST(Matmul, MoreRowsThanABlockOrAnAxis) {
  expect_correct_on_all_data({make_f32_shape(1031, 33, 17), make_f32_shape(4111, 36, 8), make_f32_shape(66'000, 2, 3)});
}

// llvmpipe stops a shader's loops after 65,535 turns.
TEST(Matmul, LongSums) {
  expect_correct_on_all_data(
      {make_f32_shape(2, 3, 70'001), make_f32_shape(17, 20, 4100), make_f32_shape(1, 1, 100'003)});
}

TEST(Matmul, Batches) {
  std::vector<Shape> shapes{make_f32_shape(4, 4, 4, 1031), make_f32_shape(3, 3, 3, 1009),
                            make_f32_shape(48, 48, 48, 11), make_f32_shape(5, 9, 2, 67)};
  for (Shape shape : {make_f32_shape(4, 4, 4, 67), make_f32_shape(33, 20, 9, 5), make_f32_shape(130, 132, 64, 3)}) {
    shapes.push_back(shape);
    shape.shared_a = true;
    shapes.push_back(shape);
    std::swap(shape.shared_a, shape.shared_b);
    shapes.push_back(shape);
  }
  expect_correct_on_all_data(shapes);
}

TEST(Matmul, MoreMatricesThanAnAxis) {
  for_each_method(matmul_operation, [](Device& device, const MethodDescriptor& method) {
    const Shape shape = make_f32_shape(4, 4, 4, 70'001);
    if (!crawls_through_batches(device, method)) return expect_correct_on_all_data(device, method, shape);
    expect_correct_once(device, method, generate_inputs(shape, Fill::exact, 1), device.get_transfer_modes().front());
  });
}

TEST(Matmul, SeededRandomShapes) {
  std::vector<Shape> shapes;
  auto next = [draw = uint64_t{0}](size_t most) mutable { return 1 + random_bits(2027, draw++) % most; };
  shapes.resize(10);
  for (Shape& shape : shapes) shape = {&matmul_operation, ElementType::f32, next(150), next(150), next(150), next(3)};
  expect_correct_on_all_data(shapes);
}

// Only these are large enough for a GPU's `tuned` to take its large tiles, and too large for a CPU's slow rungs.
TEST(Matmul, ShapesThatFillAGpu) {
  for_each_method(matmul_operation, [](Device& device, const MethodDescriptor& method) {
    if (device.get_info().kind == DeviceKind::cpu && method.role != MethodRole::tuned) return;
    const bool on_gpu = device.get_info().kind == DeviceKind::gpu;
    std::vector<Shape> shapes{make_f32_shape(521, 647, 131), make_f32_shape(256, 256, 64, 9)};
    if (on_gpu) {
      shapes.insert(
          shapes.end(),
          {make_f32_shape(1024, 1024, 1024),  make_f32_shape(1537, 1409, 643),     make_f32_shape(2048, 2304, 160),
           make_f32_shape(256, 256, 256, 70), make_f32_shape(200, 250, 99, 150),   make_f32_shape(130, 120, 30'011),
           make_f32_shape(20'011, 13, 517),   make_f32_shape(9, 20'012, 516),      make_f32_shape(1, 4099, 4097),
           make_f32_shape(4097, 2, 4099),     make_f32_shape(3001, 3003, 3),       make_f32_shape(16, 16, 16, 5003),
           make_f32_shape(510, 511, 8193),    make_f32_shape(256, 257, 20'001, 3), make_f32_shape(9001, 77, 1100),
           make_f32_shape(37, 1651, 3000),    make_f32_shape(3, 44, 70, 3300),     make_f32_shape(9, 1, 33, 2003),
           make_f32_shape(159, 2, 279, 131),  make_f32_shape(1095, 2385, 6)});
    }
    for (Shape shape : shapes) {
      expect_correct(device, method, shape, Fill::standard);
      shape.type = ElementType::u32;
      expect_correct(device, method, shape, Fill::standard);
    }
  });
}

TEST(Matmul, EveryTransferMode) {
  Shape shared = make_f32_shape(16, 12, 20, 301);
  shared.shared_b = true;
  for_each_method(matmul_operation, [&](Device& device, const MethodDescriptor& method) {
    const Shape many = make_f32_shape(4, 4, 4, crawls_through_batches(device, method) ? 521 : 50'021);
    for (const Transfer transfer : device.get_transfer_modes()) {
      for (const Shape& shape :
           {make_f32_shape(3, 5, 7), make_f32_shape(301, 67, 33), many, make_f32_shape(5, 7, 3, 1001), shared}) {
        expect_correct(device, method, generate_inputs(shape, Fill::standard, 1), transfer);
      }
    }
  });
}

// B is larger than a staging slot, so it goes up in parts and is bound whole.
TEST(Matmul, EveryTransferModeWithALargeSharedOperand) {
  for_each_method(matmul_operation, [](Device& device, const MethodDescriptor& method) {
    if (method.role != MethodRole::tuned) return;
    const size_t row_count = device.get_info().kind == DeviceKind::gpu ? 1500 : 3;
    const Inputs inputs = generate_inputs(make_f32_shape(row_count, 1500, 1500), Fill::standard, 1);
    for (const Transfer transfer : device.get_transfer_modes()) expect_correct_once(device, method, inputs, transfer);
  });
}

using Values = std::function<float(size_t, size_t)>;

TEST(Matmul, AwkwardValues) {
  const auto noise = [](size_t row, size_t column) { return random_float(row, column); };
  const auto scaled = [&](auto exponent) -> Values {
    return [=](size_t i, size_t j) { return std::ldexp(noise(i, j), exponent(i, j)); };
  };
  const auto with = [&](float value) -> Values {
    return [=](size_t i, size_t j) { return i % 61 == 3 && j == 5 ? value : noise(i, j); };
  };
  const auto swing = [](size_t index) { return static_cast<int>(index * 37 % 101) - 50; };
  const auto growth = [](size_t step) { return static_cast<int>(step / 50 % 8); };
  const Values positive = [&](size_t i, size_t j) { return std::abs(noise(i, j)); };
  const Values identity = [](size_t i, size_t j) { return i == j ? 1.0F : 0.0F; };
  const Values zero = [](size_t, size_t) { return 0.0F; };
  const std::vector<std::tuple<const char*, Values, Values>> cases{
      {"all positive", positive, positive},
      {"zeros", zero, noise},
      {"rows and columns of all scales", scaled([&](size_t i, size_t) { return swing(i); }),
       scaled([&](size_t, size_t j) { return swing(j); })},
      {"60 orders of magnitude along K", scaled([&](size_t, size_t j) { return 2 * swing(j); }),
       scaled([&](size_t i, size_t) { return -2 * swing(i); })},
      {"growing along K", scaled([&](size_t, size_t j) { return growth(j); }),
       scaled([&](size_t i, size_t) { return growth(i); })},
      {"triangular", [&](size_t i, size_t j) { return j >= i ? noise(i, j) : 0; },
       [&](size_t i, size_t j) { return i >= j ? noise(i, j) : 0; }},
      {"a few tiny values picked out", with(0x1.234568p-34F), identity},
      {"subnormals", scaled([](size_t, size_t) { return -135; }), scaled([](size_t, size_t) { return 100; })},
      {"underflow", scaled([](size_t, size_t) { return -70; }), scaled([](size_t, size_t) { return -70; })},
      {"nearly the largest", scaled([](size_t, size_t) { return 127; }), scaled([](size_t, size_t) { return -12; })},
      {"an infinity", with(INFINITY), noise},
      {"a NaN", noise, with(NAN)}};

  for_each_method(matmul_operation, [&](Device& device, const MethodDescriptor& method) {
    std::vector shapes{make_f32_shape(70, 68, 104)};
    if (device.get_info().kind == DeviceKind::gpu)
      shapes.insert(shapes.end(), {make_f32_shape(900, 1028, 140), make_f32_shape(256, 256, 128, 48)});
    const auto expect_correct_on_cases = [&](const Shape& shape) {
      for (const auto& [name, a, b] : cases) {
        SCOPED_TRACE(name);
        expect_correct(device, method, inputs_from(shape, a, b), device.get_transfer_modes().front());
      }
    };
    std::ranges::for_each(shapes, expect_correct_on_cases);
    if (method.id != "cuda/tuned") return;
    // Direct loads repeat the last step of K past its end.
    for (const auto& [shape, route] :
         std::to_array<std::pair<Shape, std::string_view>>({{make_f32_shape(512, 512, 8192), "wgmma, K in slices"},
                                                            {make_f32_shape(2045, 2043, 515), "wgmma, 3 FP16"},
                                                            {make_f32_shape(256, 256, 128, 48), "split in the kernel"},
                                                            {make_f32_shape(6001, 120, 2051), "streamed"},
                                                            {make_f32_shape(120, 6001, 2051), "streamed"},
                                                            {make_f32_shape(6001, 90, 2051), "fused"},
                                                            {make_f32_shape(45, 6001, 2051), "fused"},
                                                            {make_f32_shape(2203, 3, 515), "direct"},
                                                            {make_f32_shape(2, 2203, 515), "direct"}})) {
      const ForcedVariant variant(find_variant_index(device, method, shape, route));
      expect_correct_on_cases(shape);
    }
  });
}

void expect_route(Device& device, const MethodDescriptor& method, const Inputs& inputs, std::string_view route) {
  const SampleBatch batch = BenchmarkInstance(device, method, inputs, {Transfer::pageable}).collect_samples({});
  EXPECT_TRUE(batch.verification.is_correct)
      << format_problem_title(inputs.shape) << ": " << batch.verification.summary;
  if (!has_known_routes(device)) return;
  EXPECT_NE(batch.kernel_variant.find(route), std::string::npos)
      << format_problem_title(inputs.shape) << " took " << batch.kernel_variant;
}

TEST(Matmul, OneOperandStreamed) {
  std::vector shapes{make_f32_shape(33'001, 70, 515), make_f32_shape(4001, 200, 3001), make_f32_shape(200, 4001, 3001),
                     make_f32_shape(1500, 80, 1701, 9), make_f32_shape(80, 1501, 1701, 9)};
  shapes[3].shared_b = shapes[4].shared_a = true;
  // Rows start at every offset within 16 bytes.
  for (size_t odd = 0; odd < 4; ++odd) {
    const size_t few = 80 + 15 * odd;
    shapes.insert(shapes.end(),
                  {make_f32_shape(6000 + odd, few, 3080 + odd), make_f32_shape(few, 6000 + odd, 3080 - odd),
                   make_f32_shape(1500 + odd, few, 2700 + odd, 5), make_f32_shape(few, 1500 + odd, 2701, 5)});
  }
  for_each_cuda_tuned([&](Device& device, const MethodDescriptor& method) {
    for (const Shape& shape : shapes) {
      const ForcedVariant variant(find_variant_index(device, method, shape, "streamed"));
      expect_correct_on_all_data(device, method, shape);
    }
    // u32 has other variants, and its estimates put this kernel first for nearly all of these shapes.
    const ForcedVariant estimated_variant(0);
    for (Shape shape : shapes) {
      shape.type = ElementType::u32;
      expect_correct(device, method, shape, Fill::standard);
    }
  });
}

// Falling back to the FP32 kernel would be right too, but slow, and would leave the repairs untested.
TEST(Matmul, EverydayAndRareValuesStayOnTheTensorCores) {
  const Values bell = [](size_t i, size_t j) {
    return std::sqrt(-2 * std::log(0.5F - random_float(i, j) / 2)) * std::cos(3.14159F * random_float(~i, j));
  };
  const Values plain = [](size_t i, size_t j) { return random_float(i, j); };
  const auto with_one = [&](float value) -> Values {
    return [=](size_t i, size_t j) { return i == 7 && j == 5 ? value : bell(i, j); };
  };
  // One line ends in a leap where the other operand is zero, so that its small start is all that counts.
  constexpr size_t leap = 320;
  const auto leaping = [&](size_t line, size_t step) {
    if (line != 7) return bell(line, step);
    if (step < leap) return std::ldexp(plain(line, step), -60);
    return step == leap ? 0x1p60F : 0;
  };
  const auto gapped = [&](size_t line, size_t step) { return step == leap ? 0 : bell(~line, step); };
  const auto transposed = [](const auto& value) -> Values { return [=](size_t i, size_t j) { return value(j, i); }; };
  const Values some_zero_rows = [&](size_t i, size_t j) { return i % 5 == 0 ? 0 : bell(i, j); };
  const std::vector<std::tuple<const char*, Values, Values>> cases{
      {"bell-shaped", bell, transposed(bell)},
      {"zero rows and columns", some_zero_rows, transposed(some_zero_rows)},
      {"an infinity in A", with_one(INFINITY), plain},
      {"a NaN in B", plain, with_one(NAN)},
      {"a leap in A", leaping, transposed(gapped)},
      {"a leap in B", gapped, transposed(leaping)}};

  for_each_cuda_tuned([&](Device& device, const MethodDescriptor& method) {
    for (const auto& [shape, route] :
         std::to_array<std::pair<Shape, std::string_view>>({{make_f32_shape(6001, 120, 6051), "streamed"},
                                                            {make_f32_shape(120, 6001, 6051), "streamed"},
                                                            {make_f32_shape(700, 701, 8193), "wgmma"}})) {
      const ForcedVariant variant(find_variant_index(device, method, shape, route));
      for (const auto& [name, a, b] : cases) {
        SCOPED_TRACE(name);
        expect_route(device, method, inputs_from(shape, a, b), route);
      }
    }
    const Shape long_sums = make_f32_shape(512, 80, 100'003);
    const ForcedVariant variant(find_variant_index(device, method, long_sums, "streamed"));
    expect_route(device, method, inputs_from(long_sums, bell, transposed(bell)), "streamed");
  });
}

}  // namespace
}  // namespace gpuworth::conformance
