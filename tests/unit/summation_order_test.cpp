#include <gmock/gmock.h>

#include <bit>
#include <cmath>

#include "core/base/random.h"
#include "core/operations/matmul/matmul.h"
#include "core/operations/operation_descriptor.h"

namespace gpuworth {
namespace {

/// Terms go to `lane_count` interleaved accumulators within blocks of `block_size`. The blocks' sums are then added.
struct SummationOrder {
  size_t block_size = SIZE_MAX;
  size_t lane_count = 1;
  bool is_backward = false;
  bool is_pairwise = false;
  bool uses_fma = false;
};

float add_partial_sums(std::span<const float> sums, bool is_pairwise) {
  const size_t half = sums.size() / 2;
  if (is_pairwise && half > 0)
    return add_partial_sums(sums.first(half), true) + add_partial_sums(sums.subspan(half), true);
  float total = 0;
  for (const float sum : sums) total += sum;
  return total;
}

float compute_dot_product(std::span<const float> a, float b, const SummationOrder& order) {
  std::vector<float> block_sums;
  for (size_t begin = 0; begin < a.size(); begin += order.block_size) {
    std::vector<float> lanes(order.lane_count);
    for (size_t step = 0; step < std::min(order.block_size, a.size() - begin); ++step) {
      const float factor = a[order.is_backward ? a.size() - 1 - begin - step : begin + step];
      float& sum = lanes[step % order.lane_count];
      const volatile float rounded_product = factor * b;  // Prevents contraction to an FMA.
      sum = order.uses_fma ? std::fma(factor, b, sum) : sum + rounded_product;
    }
    block_sums.push_back(add_partial_sums(lanes, order.is_pairwise));
  }
  return add_partial_sums(block_sums, order.is_pairwise);
}

/// A product whose rows of A are all `row` and whose B is constant, so every output element is one dot product.
struct UniformProduct {
  UniformProduct(size_t m, size_t n, const std::vector<float>& row, float b_value)
      : shape{&matmul_operation, ElementType::f32, m, n, row.size()}, b(row.size() * n, b_value), c(m * n) {
    for (size_t i = 0; i < m; ++i) a.insert(a.end(), row.begin(), row.end());
  }

  Operands get_operands() {
    const auto get_bytes = [](std::vector<float>& values) { return std::as_writable_bytes(std::span(values)); };
    return {{get_bytes(a), get_bytes(b)}, {get_bytes(c)}};
  }
  VerificationResult verify(Subnormals subnormals = Subnormals::kept) {
    return matmul_operation.verify(shape, get_operands(), subnormals);
  }
  VerificationResult verify_output(float value, Subnormals subnormals = Subnormals::kept) {
    std::ranges::fill(c, value);
    return verify(subnormals);
  }

  Shape shape;
  std::vector<float> a;
  std::vector<float> b;
  std::vector<float> c;
};

std::vector<float> make_cancelling_row() {
  std::vector<float> row(3072);
  row[0] = -2e7F;
  row[1536] = 2e7F;
  std::fill(row.begin() + 1537, row.end(), 0.7F);
  return row;
}

class CaseGenerator {
 public:
  explicit CaseGenerator(uint64_t seed) : seed_(seed) {}

  /// Constant, periodic, positive or signed terms, with up to three pairs of large terms that cancel.
  std::vector<float> generate_row() {
    std::vector<float> row(2 + draw_below(size_t{16} << draw_below(11)));
    const size_t kind = draw_below(5);
    std::vector<float> period(kind == 0 ? 1 : kind <= 2 ? 2 + draw_below(7) : row.size());
    for (float& value : period) value = kind % 2 == 0 ? draw_float() : std::abs(draw_float());
    const size_t begin = draw_below(2) * draw_below(row.size());
    for (size_t p = begin; p < row.size(); ++p) row[p] = period[p % period.size()];
    for (size_t pair_count = draw_below(4); pair_count > 0; --pair_count) {
      const float large = std::ldexp(draw_float(), static_cast<int>(10 + draw_below(22)));
      const size_t first = draw_below(2) * draw_below(row.size() - 1);
      const size_t last = first + 1 + draw_below(row.size() - 1 - first);
      // With zeros between the pair, neither a forward nor a backward loop absorbs anything.
      if (draw_flag()) std::ranges::fill(std::span(row).subspan(first, last - first), 0);
      row[first] = large;
      row[last] = -large;
    }
    return row;
  }

  SummationOrder generate_order(size_t length) {
    SummationOrder order{.is_backward = draw_flag(), .is_pairwise = draw_flag(), .uses_fma = draw_flag()};
    if (draw_flag()) order.block_size = 1 + draw_below(draw_flag() ? length : 64);
    if (draw_flag()) order.lane_count = draw_flag() ? 2 + draw_below(99) : size_t{2} << draw_below(10);
    return order;
  }

  float draw_float() { return random_float(seed_, index_++); }

 private:
  size_t draw_below(size_t limit) { return random_bits(seed_, index_++) % limit; }
  bool draw_flag() { return draw_below(2) == 0; }

  uint64_t seed_;
  uint64_t index_ = 0;
};

TEST(SummationOrder, AcceptsRandomOrdersOnIllConditionedData) {
  for (uint64_t seed = 0; seed < 3000; ++seed) {
    CaseGenerator generator(seed);
    const std::vector<float> row = generator.generate_row();
    const float b = seed % 2 == 0 ? 1 : generator.draw_float();
    UniformProduct product(1, 1, row, b);
    for (int trial = 0; trial < 12; ++trial) {
      const VerificationResult check =
          product.verify_output(compute_dot_product(row, b, generator.generate_order(row.size())));
      EXPECT_TRUE(check.is_correct) << "seed " << seed << ", trial " << trial << ": " << check.summary;
    }
  }
}

TEST(SummationOrder, AcceptsAbsorbedTermsBelowAndAboveTheProjectionThreshold) {
  const std::vector<float> row = make_cancelling_row();
  for (const size_t side : {4, 212}) {
    UniformProduct product(side, side, row, 1);
    for (const size_t block_size : {256, 1536}) {
      const float blocked = compute_dot_product(row, 1, {.block_size = block_size});
      const VerificationResult check = product.verify_output(blocked);
      EXPECT_TRUE(check.is_correct) << check.summary;
      EXPECT_EQ(check.summary.contains("projection"), side == 212);
    }
    // Absorbing every 0.7 loses 1074.5, and no order loses much more.
    EXPECT_TRUE(product.verify_output(0).is_correct);
    EXPECT_FALSE(product.verify_output(-1000).is_correct);
  }
}

TEST(SummationOrder, FindsAWrongElementAmongRowsWithLargerRoundingErrors) {
  const std::vector<float> row = make_cancelling_row();
  UniformProduct product(212, 212, row, 1);
  constexpr size_t wrong_row = 100;
  std::fill_n(&product.a[wrong_row * row.size()], row.size(), 1.0F);
  std::fill_n(&product.c[wrong_row * 212], 212, 3072.0F);
  product.c[wrong_row * 212 + 5] += 1;
  EXPECT_EQ(product.verify().mismatch_index, wrong_row * 212 + 5);
}

TEST(SummationOrder, MismatchMapOmitsRoundingErrors) {
  UniformProduct product(1, 9, make_cancelling_row(), 1);
  product.c[4] = 5000;
  std::vector<size_t> columns;
  matmul_operation.find_mismatches(product.shape, product.get_operands(), Subnormals::kept, 0,
                                   [&](size_t column) { columns.push_back(column); });
  EXPECT_THAT(columns, testing::ElementsAre(4));
}

TEST(SummationOrder, RejectsADroppedTermAndShortOperandsOnSameSignedOrOutlierData) {
  std::vector<float> positive(2048);
  for (size_t p = 0; p < positive.size(); ++p) positive[p] = 1.5F + random_float(1, p) / 2;
  std::vector<float> with_outliers = positive;
  with_outliers[3] = 1e4F;
  with_outliers[1500] = -1e4F;
  for (const auto& row : {std::vector(2048, 0.7F), positive, with_outliers}) {
    UniformProduct product(3, 3, row, 0.7F);
    EXPECT_FALSE(product.verify_output(compute_dot_product(std::span(row).subspan(1), 0.7F, {})).is_correct);
    const auto b_in_11_bits = std::bit_cast<float>((std::bit_cast<uint32_t>(0.7F) + 0x1000) & ~0x1FFFU);
    EXPECT_FALSE(product.verify_output(compute_dot_product(row, b_in_11_bits, {})).is_correct);
  }
}

TEST(SummationOrder, AcceptsFlushedOperandsOnlyWhereTheDeviceMayFlush) {
  UniformProduct product(2, 2, std::vector(100, 0x1p-135F), 0x1p100F);
  EXPECT_TRUE(product.verify_output(0, Subnormals::may_flush).is_correct);
  EXPECT_FALSE(product.verify_output(0).is_correct);
}

}  // namespace
}  // namespace gpuworth
