#include <gmock/gmock.h>
#include <malloc.h>

#include <bit>
#include <cfloat>
#include <cmath>
#include <utility>

#include "core/io/input_files.h"
#include "core/operations/operation_descriptor.h"
#include "core/operations/problem_shape.h"
#include "tests/support/test_registry.h"

namespace gpuworth {
namespace {

/// Generated operands, and an output for the test to fill.
template <class T>
struct Workbench {
  explicit Workbench(const Shape& its_shape)
      : shape(its_shape),
        a(get_a_extent(shape).elements()),
        b(get_b_extent(shape).elements()),
        c(shape.get_element_count()) {
    const Inputs inputs = generate_inputs(shape, Fill::standard, 3);
    inputs.sources[0].read(0, std::as_writable_bytes(std::span(a)));
    inputs.sources[1].read(0, std::as_writable_bytes(std::span(b)));
  }

  /// In `lanes` partial sums, over the first `terms` of K, with operands passed through `round`.
  void multiply(size_t terms, size_t lanes = 1, T (*round)(T) = [](T value) { return value; }) {
    std::vector<T> rounded_b(b.size());
    std::ranges::transform(b, rounded_b.begin(), round);
    for (size_t i = 0; i < shape.m; ++i) {
      std::vector<T> sums(lanes * shape.n);
      for (size_t p = 0; p < terms; ++p) {
        const T factor = round(a[i * shape.k + p]);
        for (size_t j = 0; j < shape.n; ++j) sums[p % lanes * shape.n + j] += factor * rounded_b[p * shape.n + j];
      }
      for (size_t at = shape.n; at < sums.size(); ++at) sums[at % shape.n] += sums[at];
      std::copy_n(sums.begin(), shape.n, &c[i * shape.n]);
    }
  }

  VerificationResult check(Subnormals subnormals = Subnormals::kept) {
    const auto bytes = [](std::vector<T>& values) { return std::as_writable_bytes(std::span(values)); };
    return shape.operation->verify(shape, {{bytes(a), bytes(b)}, {bytes(c)}}, subnormals);
  }

  Shape shape;
  std::vector<T> a;
  std::vector<T> b;
  std::vector<T> c;
};

Shape product_shape(size_t m, size_t n, size_t k, ElementType type = ElementType::f32) {
  return {&matmul_operation, type, m, n, k};
}

/// FP16 and TF32 both keep 11 bits.
float to_11_bits(float value) { return std::bit_cast<float>((std::bit_cast<uint32_t>(value) + 0x1000) & ~0x1FFFU); }

class ProductCheck : public testing::TestWithParam<Shape> {};
// The last two are too large to recompute in full.
INSTANTIATE_TEST_SUITE_P(Sizes, ProductCheck,
                         testing::Values(product_shape(9, 11, 1), product_shape(16, 16, 16),
                                         product_shape(33, 31, 1000), product_shape(8, 8, 65'536),
                                         product_shape(600, 500, 512), product_shape(48, 48, 65'536)));

TEST_P(ProductCheck, AcceptsHonestOrders) {
  Workbench<float> bench(GetParam());
  for (const size_t lanes : {1, 7, 64}) {
    bench.multiply(bench.shape.k, lanes);
    const VerificationResult check = bench.check();
    EXPECT_TRUE(check.is_correct) << check.summary;
    EXPECT_THAT(check.error, testing::AllOf(testing::Gt(0), testing::Lt(1e-5)));
  }
}

TEST_P(ProductCheck, RejectsShortOperandsAndADroppedTerm) {
  Workbench<float> bench(GetParam());
  bench.multiply(bench.shape.k, 64, to_11_bits);
  EXPECT_FALSE(bench.check().is_correct);
  bench.multiply(bench.shape.k - 1);
  EXPECT_FALSE(bench.check().is_correct);
}

TEST_P(ProductCheck, RejectsOneBadElementAnywhereAndAllZeros) {
  Workbench<float> bench(GetParam());
  bench.multiply(bench.shape.k);
  for (const size_t place : {size_t{0}, bench.c.size() * 3 / 11, bench.c.size() - 1}) {
    const float right = bench.c[place];
    for (const float wrong : {right + 0.1F, NAN, INFINITY}) {
      bench.c[place] = wrong;
      const VerificationResult check = bench.check();
      EXPECT_FALSE(check.is_correct) << wrong << " at " << place;
      EXPECT_THAT(check.summary, testing::StartsWith("row " + std::to_string(place / bench.shape.n) + ","));
    }
    bench.c[place] = right;
  }
  std::ranges::fill(bench.c, 0);
  EXPECT_FALSE(bench.check().is_correct);
}

TEST_P(ProductCheck, IsExactOnIntegers) {
  Shape shape = GetParam();
  shape.type = ElementType::u32;
  Workbench<uint32_t> bench(shape);
  bench.multiply(shape.k);
  EXPECT_TRUE(bench.check().is_correct);
  for (const uint32_t flipped_bit : {1U, 1U << 31}) {
    bench.c[bench.c.size() / 3] ^= flipped_bit;
    EXPECT_FALSE(bench.check().is_correct);
    bench.c[bench.c.size() / 3] ^= flipped_bit;
  }
}

template <class T>
void expect_wrong_elements_found(const Shape& shape) {
  Workbench<T> bench(shape);
  bench.multiply(shape.k);
  EXPECT_TRUE(bench.check().is_correct) << format_problem_title(shape);
  const auto get_bytes = [](std::vector<T>& values) { return std::as_writable_bytes(std::span(values)); };
  for (const size_t index : {bench.c.size() * 7 / 11, bench.c.size() - 1}) {
    const T expected = std::exchange(bench.c[index], bench.c[index] + 9);
    EXPECT_EQ(bench.check().mismatch_index, index) << format_problem_title(shape);
    std::vector<size_t> columns;
    matmul_operation.find_mismatches(shape, {{get_bytes(bench.a), get_bytes(bench.b)}, {get_bytes(bench.c)}},
                                     Subnormals::kept, index / shape.n,
                                     [&](size_t column) { columns.push_back(column); });
    EXPECT_THAT(columns, testing::ElementsAre(index % shape.n)) << format_problem_title(shape);
    bench.c[index] = expected;
  }
}

TEST(ProductCheckInTiles, FindsAWrongElementWhenAnyDimensionSpansSeveralTiles) {
  for (Shape shape : {product_shape(3, 700'001, 2), product_shape(45, 70'001, 45), product_shape(70'001, 45, 45),
                      product_shape(45, 45, 70'001)}) {
    expect_wrong_elements_found<float>(shape);
    shape.type = ElementType::u32;
    expect_wrong_elements_found<uint32_t>(shape);
  }
}

TEST(ProductCheckInTiles, MismatchMapAllocatesLittleForAWideRow) {
  const auto get_heap_size = [] { return mallinfo2().uordblks + mallinfo2().hblkhd; };
  std::vector<std::byte> zeros(4'000'000 * sizeof(float));
  std::vector<std::byte> output = zeros;
  output.back() = std::byte{0x40};
  for (const ElementType type : {ElementType::f32, ElementType::u32}) {
    const size_t initial_size = get_heap_size();
    size_t size_at_mismatch = SIZE_MAX;
    matmul_operation.find_mismatches(product_shape(1, 4'000'000, 1, type), {{zeros, zeros}, {output}}, Subnormals::kept,
                                     0, [&](size_t /*column*/) { size_at_mismatch = get_heap_size(); });
    EXPECT_LT(size_at_mismatch, initial_size + 1'000'000);
  }
}

TEST(ProductCheckOnOddData, AcceptsAnOrderThatTheDataIsUnkindTo) {
  // Terms alternate in sign, so the forward loop's sums stay small while two lanes' sums grow.
  Workbench<float> bench(product_shape(4, 4, 20'000));
  for (size_t i = 0; i < bench.a.size(); ++i) bench.a[i] = i % 2 == 0 ? 0.1F : -0.1001F;
  std::ranges::fill(bench.b, 1.0F);
  bench.multiply(bench.shape.k, 2);
  EXPECT_TRUE(bench.check().is_correct) << bench.check().summary;
}

TEST(ProductCheckOnOddData, ExcusesNonFiniteResultsOnlyWhereTheInputsDo) {
  for (const Shape& shape : {product_shape(5, 5, 5), product_shape(600, 500, 512)}) {
    Workbench<float> bench(shape);
    bench.a[0] = NAN;
    bench.b[1] = INFINITY;
    bench.multiply(shape.k);
    EXPECT_TRUE(bench.check().is_correct) << bench.check().summary;
    bench.c[3 * shape.n + 2] = NAN;
    EXPECT_FALSE(bench.check().is_correct);
  }
}

TEST(SumCheck, AllowsFlushedSubnormalsOnlyWhereTheDeviceMay) {
  Workbench<float> bench({.operation = &add_operation, .type = ElementType::f32, .n = 1});
  bench.a = bench.b = {FLT_TRUE_MIN};
  bench.c = {0};
  EXPECT_FALSE(bench.check().is_correct);
  EXPECT_TRUE(bench.check(Subnormals::may_flush).is_correct);
  bench.a = bench.b = {1};
  bench.c = {std::nextafter(2.0F, 3.0F)};
  EXPECT_FALSE(bench.check(Subnormals::may_flush).is_correct);
}

TEST(FlipCheck, NamesTheFirstWrongPixel) {
  const Shape shape{.operation = &flip_operation, .type = ElementType::rgb8, .m = 2, .n = 2};
  std::array<uint8_t, 12> input{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12};
  std::array<uint8_t, 12> output{7, 8, 9, 10, 11, 12, 1, 2, 3, 4, 5, 6};
  const Operands operands{{std::as_writable_bytes(std::span(input))}, {std::as_writable_bytes(std::span(output))}};
  EXPECT_EQ(flip_operation.verify(shape, operands, Subnormals::kept).summary, "all 4 pixels correct");
  output.back() = 0;
  EXPECT_EQ(flip_operation.verify(shape, operands, Subnormals::kept).summary,
            "row 1, column 1: expected #040506, got #040500");
}

}  // namespace
}  // namespace gpuworth
