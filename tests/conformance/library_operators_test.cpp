// Loops with a step or a condition, fma, rsqrt and bit casts, on every device.

#include <climits>

#include "tests/conformance/library_devices.h"
#include "tests/conformance/random_arrays.h"

namespace gpuworth::portable {
namespace {

TEST(LibraryOperators, LoopsExitEarlyAndNeverWrap) {
  const auto count_iterations = kernel([](auto id, auto counts, auto end) {
    auto value = id.variable(id.x + 1);
    auto totals = make_variables<4>(id, 0U);
    loop_while(
        50, [&] { return value != 1; },
        [&](auto iteration) {
          value = choose(value % 2 == 0, value / 2, 3 * value + 1);
          totals[0] = to_uint(iteration) + 1;
        });
    loop(UINT_MAX - 100, end, id.x + 1, [&](auto) { ++totals[1]; });
    loop(INT_MIN, INT_MAX, to_int(id.x) + (1 << 30), [&](auto) { ++totals[2]; });
    loop(id.x, 20, 7, [&](auto counter) { totals[3] += counter; });
    store_vector(counts, id.x, totals);
  });
  Words expected;
  for (uint32_t x = 0; x < 64; ++x) {
    uint32_t iterations = 0;
    for (uint32_t value = x + 1; value != 1 && iterations < 50; value = value % 2 == 0 ? value / 2 : 3 * value + 1)
      ++iterations;
    uint32_t counter_sum = 0;
    for (uint32_t counter = x; counter < 20; counter += 7) counter_sum += counter;
    expected.insert(expected.end(), {iterations, (100 + x) / (x + 1), 4, counter_sum});
  }
  for_each_executor([&](const Executor& execute) {
    Words counts(expected.size());
    execute(count_iterations.call(Range{64}, out(counts), UINT_MAX));
    EXPECT_EQ(counts, expected);
    counts.assign(expected.size(), 0);
    execute(count_iterations.call(LaunchGrid{Range{2}, Range{32}}, out(counts), UINT_MAX));
    EXPECT_EQ(counts, expected);
  });
}

TEST(LibraryOperators, FmaRsqrtAndBitCasts) {
  const auto evaluate = kernel([](auto id, auto operands, auto results) {
    const auto [a, b] = load_vector<2>(operands, id.x);
    store_vector(results, id.x, fma(a, b, -(a * b)), fma(a, b, 0.5F), rsqrt(abs(a)),
                 from_bits(to_bits(a) ^ 0x80000000U));
  });
  const auto operands = make_random_array<float>(512, 9);
  const bool may_round_twice = conformance::subject().backend.name == "gl";
  const auto expect_results = [&](const Executor& execute, const auto& threads) {
    std::vector<float> results(1024);
    execute(evaluate.call(threads, in(operands), out(results)));
    for (size_t index = 0; index < 256; ++index) {
      const float a = operands[2 * index];
      const float b = operands[2 * index + 1];
      const volatile float product = a * b;
      const float* result = &results[4 * index];
      EXPECT_TRUE(result[0] == std::fma(a, b, -product) || (may_round_twice && result[0] == 0));
      EXPECT_TRUE(result[1] == std::fma(a, b, 0.5F) || (may_round_twice && result[1] == product + 0.5F));
      EXPECT_NEAR(result[2] * std::sqrt(std::abs(double{a})), 1, 1e-6);
      EXPECT_EQ(result[3], -a);
    }
  };
  for_each_executor([&](const Executor& execute) {
    expect_results(execute, Range{256});
    expect_results(execute, LaunchGrid{Range{4}, Range{64}});
  });
}

}  // namespace
}  // namespace gpuworth::portable
