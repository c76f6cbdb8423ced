// Atomics, byte arrays and vectors, on every device.

#include <climits>
#include <ranges>

#include "tests/conformance/library_devices.h"
#include "tests/conformance/random_arrays.h"

namespace gpuworth::portable {
namespace {

TEST(LibraryMemory, HistogramOfBytesInSharedMemory) {
  const auto histogram = kernel([](auto id, auto bytes, auto counts, auto size) {
    auto bins = shared_array<uint32_t>(id, 256, "bins");
    loop(id.local_x, 256, id.group_size, [&](auto bin) { bins[bin] = 0; });
    id.barrier();
    loop(id.x, size, id.width, [&](auto index) { atomic_add(bins, bytes[index], 1); });
    id.barrier();
    loop(id.local_x, 256, id.group_size, [&](auto bin) { atomic_add(counts, bin, bins[bin]); });
  });
  const Bytes bytes = make_random_array<uint8_t>(1'000'003, 5);
  Words expected(256);
  for (const uint8_t value : bytes) ++expected[value];
  for_each_executor([&](const Executor& execute) {
    Words counts(256);
    const auto call = histogram.call(LaunchGrid{Range{37}, Range{100}}, in(bytes), inout(counts), 1'000'003U);
    EXPECT_FALSE(Plan(call).checks_subscripts());
    execute(call);
    EXPECT_EQ(counts, expected);
  });
}

TEST(LibraryMemory, ContendedAtomicsLoseNoUpdate) {
  constexpr uint32_t count = 64 * 3000;
  const auto update = kernel([](auto id, auto values, auto integers, auto tickets, auto totals) {
    const auto value = values[id.x];
    tickets[id.x] = atomic_add(integers, 0, 1);
    atomic_min(integers, 1, value);
    atomic_max(integers, 2, value);
    when(atomic_compare_exchange(integers, 3, 0, to_int(id.x) + 1) == 0, [&] { atomic_add(integers, 4, 1); });
    atomic_add(totals, 0, to_float(value & 7) - 3);  // Exact in any order.
    atomic_add(totals, 1, abs(to_float(value)));
  });
  const auto values = make_random_array<int32_t>(count, 6);
  std::array<double, 2> expected_totals{};
  for (const int32_t value : values) {
    expected_totals[0] += (value & 7) - 3;
    expected_totals[1] += std::abs(static_cast<float>(value));
  }
  const auto expect_results = [&](const Executor& execute, const auto& threads) {
    std::vector<int32_t> integers(5);
    std::vector<int32_t> tickets(count);
    std::vector<float> totals(2);
    execute(update.call(threads, in(values), inout(integers), out(tickets), inout(totals)));
    EXPECT_EQ(integers,
              (std::vector<int32_t>{count, std::ranges::min(values), std::ranges::max(values), integers[3], 1}));
    std::ranges::sort(tickets);
    EXPECT_TRUE(std::ranges::equal(tickets, std::views::iota(0, int32_t{count})));
    EXPECT_EQ(totals[0], expected_totals[0]);
    EXPECT_NEAR(totals[1], expected_totals[1], count * 0x1p-24 * expected_totals[1]);  // The bound of docs/library.md.
  };
  for_each_executor([&](const Executor& execute) {
    expect_results(execute, Range{count});
    expect_results(execute, LaunchGrid{Range{3000}, Range{64}});
  });
}

TEST(LibraryMemory, SharedArraysMixAtomicsScalarsAndVectors) {
  const auto mix = kernel([](auto id, auto results) {
    auto sums = shared_array<float>(id, 5, "value");
    auto extremes = shared_array<uint32_t>(id, 4, "i");
    auto vectors = shared_array<float>(id, 4 * 64);
    when(id.local_x == 0, [&] {
      store_vector(sums, 0, 1, 2, 3, 4);
      store_vector(extremes, 0, UINT_MAX, 0, 7, 0);
    });
    const auto x = to_float(id.local_x);
    store_vector(vectors, id.local_x, x, x + 100, x + 200, x + 300);
    id.barrier();
    atomic_add(sums, id.local_x % 4, load_vector<4>(vectors, 63 - id.local_x)[2]);
    atomic_min(extremes, 0, id.local_x - 1);
    atomic_max(extremes, 1, id.local_x - 1);
    atomic_add(extremes, 3, to_uint(atomic_compare_exchange(extremes, 2, 7, 9) == 7));
    id.barrier();
    when(id.local_x < 4, [&] { store_vector(results, id.local_x, to_uint(sums[id.local_x]), extremes[id.local_x]); });
  });
  for_each_executor([&](const Executor& execute) {
    Words results(8);
    execute(mix.call(LaunchGrid{Range{1}, Range{64}}, out(results)));
    EXPECT_EQ(results, (Words{1 + 16 * 233, 0, 2 + 16 * 232, UINT_MAX, 3 + 16 * 231, 9, 4 + 16 * 230, 1}));
  });
}

TEST(LibraryMemory, BytesWordsAndVectorsAddressTheSameMemory) {
  constexpr uint32_t size = 16 * 1000 + 7;
  const auto invert = kernel([](auto id, auto input, auto output) {
    when(id.x < size / 16, [&] {
      auto words = load_vector<4>(as_words(input), id.x);
      for (auto& word : words) word = ~word;
      store_vector(as_words(output), id.x, words);
    });
    when(id.x == 0, [&] { as_words(output)[size / 4 - 1] = ~as_words(input)[size / 4 - 1]; });
    when(id.x < 2, [&] { output[size - 3 + id.x] = ~input[size - 3 + id.x]; });
  });
  const auto reverse = kernel([](auto id, auto input, auto output) { output[size - 1 - id.x] = input[to_int(id.x)]; });
  const Bytes unaligned = make_random_array<uint8_t>(size + 1, 7);
  const auto input = std::span(unaligned).subspan(1);
  Bytes expected(size, 42);
  std::transform(input.begin(), input.end() - 1, expected.begin(), std::bit_not<uint8_t>());
  for_each_executor([&](const Executor& execute) {
    Bytes output(size, 42);
    execute(invert.call(Range{1000}, in(input), out(output)));
    EXPECT_TRUE(output == expected);
    output.assign(size, 42);
    execute(invert.call(LaunchGrid{Range{16}, Range{64}}, in(input), out(output)));
    EXPECT_TRUE(output == expected);
    execute(reverse.call(Range{size}, in(input), out(output)));
    EXPECT_TRUE(std::ranges::equal(output, input | std::views::reverse));
  });
}

}  // namespace
}  // namespace gpuworth::portable
