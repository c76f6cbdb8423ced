// Work-groups, barriers, reductions and passes, on every device.

#include <numeric>

#include "tests/conformance/library_devices.h"
#include "tests/conformance/random_arrays.h"

namespace gpuworth::portable {
namespace {

TEST(LibraryGroups, IdsFollowFromTheGrid) {
  const auto write_ids = kernel([](auto id, auto ids) {
    uint32_t field = 0;
    for (const auto& value : {id.x, id.y, id.z, id.local_x, id.local_y, id.local_z, id.local_index, id.group_x,
                              id.group_y, id.group_z, id.group_index, id.group_count, id.depth})
      ids[id.index * 13 + field++] += value + 1;
  });
  for_each_executor([&](const Executor& execute) {
    // The last has more groups than one axis of GL's grid.
    for (const LaunchGrid& grid :
         {LaunchGrid{Range{3, 2, 5}, Range{5, 3, 2}}, LaunchGrid::cover(Range{9, 7}, Range{4}),
          LaunchGrid{Range{3}, Range{1, 6}}, LaunchGrid{Range{0}, Range{2}}, LaunchGrid{Range{65'537}, Range{2}}}) {
      const auto [width, height, depth] = grid.get_thread_range().sides;
      const auto [size_x, size_y, size_z] = grid.group_size.sides;
      const auto [count_x, count_y, count_z] = grid.group_count.sides;
      Words expected;
      for (size_t index = 0; index < width * height * depth; ++index) {
        const size_t x = index % width;
        const size_t y = index / width % height;
        const size_t z = index / width / height;
        for (const size_t value :
             {x, y, z, x % size_x, y % size_y, z % size_z, (z % size_z * size_y + y % size_y) * size_x + x % size_x,
              x / size_x, y / size_y, z / size_z, (z / size_z * count_y + y / size_y) * count_x + x / size_x,
              count_x * count_y * count_z, depth})
          expected.push_back(value + 1);
      }
      expected.resize(expected.size() + 26);
      Words ids(expected.size());
      execute(write_ids.call(grid, inout(ids)));
      EXPECT_TRUE(ids == expected) << width;
    }
  });
}

TEST(LibraryGroups, TransposeThroughSharedMemoryNeedsNoBoundsChecks) {
  const auto transpose = kernel([](auto id, auto input, auto output, auto rows, auto columns) {
    auto tile = shared_array<float>(id, 8 * 9, "tile");
    when(id.x < columns && id.y < rows, [&] { tile[id.local_y * 9 + id.local_x] = input[id.y * columns + id.x]; });
    id.barrier();
    const auto row = id.group_x * 8 + id.local_y;
    const auto column = id.group_y * 8 + id.local_x;
    const auto index = row * rows + column;
    when(row >= columns || !(column < rows), [] {}, [&] { output[index] = tile[id.local_x * 9 + id.local_y]; });
  });
  constexpr uint32_t rows = 301;
  constexpr uint32_t columns = 203;
  const auto input = make_random_array<float>(size_t{rows} * columns, 1);
  std::vector<float> expected(input.size());
  for (size_t index = 0; index < input.size(); ++index)
    expected[index % columns * rows + index / columns] = input[index];
  for_each_executor([&](const Executor& execute) {
    std::vector<float> output(input.size());
    const auto call =
        transpose.call(LaunchGrid::cover(Range{columns, rows}, Range{8, 8}), in(input), out(output), rows, columns);
    EXPECT_FALSE(Plan(call).checks_subscripts());
    execute(call);
    EXPECT_TRUE(output == expected);
  });
}

/// The CPU has shortcuts for threads that access one element or consecutive ones.
TEST(LibraryGroups, EveryAccessPatternUnderEveryMask) {
  const auto move = kernel([](auto id, auto sources, auto targets, auto words, auto bytes, auto sums, auto low_bytes) {
    const auto source = sources[id.x];
    when(source != ~0U, [&] {
      sums[targets[id.x]] = words[source] + bytes[source] + load_vector<2>(words, source)[1];
      low_bytes[targets[id.x]] = source;
    });
  });
  constexpr uint32_t group_size = 27;
  constexpr uint32_t inactive_lane_choice_count = group_size + 1;
  Words sources;
  Words targets;
  for (const int stride : {0, 1, 2, -1}) {
    for (uint32_t inactive_lane = 0; inactive_lane < inactive_lane_choice_count; ++inactive_lane) {
      const auto first = static_cast<uint32_t>(targets.size());
      for (uint32_t lane = 0; lane < group_size; ++lane) {
        sources.push_back(lane == inactive_lane ? ~0U : group_size + stride * lane);
        targets.push_back(first + (stride < 0 ? group_size - 1 - lane : lane));
      }
    }
  }
  const auto words = make_random_array<uint32_t>(size_t{6} * group_size, 1);
  const std::vector<uint8_t> bytes(words.begin(), words.end());
  Words expected_sums(targets.size(), 7);
  std::vector<uint8_t> expected_bytes(targets.size(), 7);
  for (size_t index = 0; index < sources.size(); ++index) {
    const size_t source = sources[index];
    if (source == ~0U) continue;
    expected_sums[targets[index]] = words[source] + bytes[source] + words[2 * source + 1];
    expected_bytes[targets[index]] = source;
  }
  for_each_executor([&](const Executor& execute) {
    Words sums(targets.size(), 7);
    std::vector<uint8_t> low_bytes(targets.size(), 7);
    execute(move.call(LaunchGrid::cover(Range{targets.size()}, Range{group_size}), in(sources), in(targets), in(words),
                      in(bytes), inout(sums), inout(low_bytes)));
    EXPECT_TRUE(sums == expected_sums);
    EXPECT_TRUE(low_bytes == expected_bytes);
  });
}

TEST(LibraryGroups, LoadsStayBeforeTheNextBarrier) {
  const auto rotate = kernel([](auto id, auto results, auto count) {
    auto tile = shared_array<uint32_t>(id, 64);
    tile[id.local_x] = id.local_x;
    loop(count, [&](auto) {
      id.barrier();
      const auto previous = tile[(id.local_x + 63) % 64];
      id.barrier();
      tile[id.local_x] = previous + 100;
    });
    results[id.x] = tile[id.local_x];
  });
  Words expected;
  for (uint32_t x = 0; x < 64; ++x) expected.push_back((x + 61) % 64 + 300);
  for_each_executor([&](const Executor& execute) {
    Words results(64);
    execute(rotate.call(LaunchGrid{Range{1}, Range{64}}, out(results), 3U));
    EXPECT_EQ(results, expected);
  });
}

TEST(LibraryGroups, BarriersOrderGlobalMemoryInsideLoops) {
  const auto scan = kernel([](auto id, auto values) {
    loop(id.variable(6U), [&](auto level) {
      auto addend = id.variable(0U);
      when(id.local_x >= (1U << level), [&] { addend = values[id.x - (1U << level)]; });
      id.barrier();
      values[id.x] += addend;
      id.barrier();
    });
  });
  for_each_executor([&](const Executor& execute) {
    Words values = make_random_array<uint32_t>(size_t{64} * 50, 2);
    Words expected = values;
    for (auto first = expected.begin(); first != expected.end(); first += 64)
      std::partial_sum(first, first + 64, first);
    execute(scan.call(LaunchGrid{Range{50}, Range{64}}, inout(values)));
    EXPECT_TRUE(values == expected);
  });
}

TEST(LibraryGroups, ReductionsMatchSerialCodeBitForBit) {
  const auto reduce = kernel([](auto id, auto floats, auto integers, auto sums, auto results) {
    store_vector(sums, id.x, id.subgroup_sum(floats[id.x]), id.group_sum(floats[id.x]));
    store_vector(results, id.x, id.subgroup_min(integers[id.x]), id.group_max(integers[id.x]));
  });
  constexpr size_t count = size_t{96} * 5;
  const auto floats = make_random_array<float>(count, 3);
  const auto integers = make_random_array<int32_t>(count, 4);
  const auto sum_subgroup = [&](size_t first) {
    std::vector<float> lanes(&floats[first], &floats[first] + 32);
    for (size_t half = 16; half > 0; half /= 2) {
      for (size_t lane = 0; lane < half; ++lane) lanes[lane] += lanes[lane + half];
    }
    return lanes[0];
  };
  std::vector<float> expected_sums;
  std::vector<int32_t> expected_results;
  for (size_t index = 0; index < count; ++index) {
    const size_t group = index / 96 * 96;
    expected_sums.push_back(sum_subgroup(index / 32 * 32));
    expected_sums.push_back(sum_subgroup(group) + sum_subgroup(group + 32) + sum_subgroup(group + 64));
    expected_results.push_back(std::ranges::min(std::span(integers).subspan(index / 32 * 32, 32)));
    expected_results.push_back(std::ranges::max(std::span(integers).subspan(group, 96)));
  }
  for_each_executor([&](const Executor& execute) {
    std::vector<float> sums(2 * count);
    std::vector<int32_t> results(2 * count);
    execute(reduce.call(LaunchGrid{Range{5}, Range{96}}, in(floats), in(integers), out(sums), out(results)));
    EXPECT_EQ(sums, expected_sums);
    EXPECT_EQ(results, expected_results);
  });
}

TEST(LibraryGroups, PassesLeaveTheirArraysOnTheDevice) {
  const auto sum = kernel([](auto id, auto values, auto partials, auto size) {
    auto total = id.variable(0U);
    loop(id.x, size, id.width, [&](auto index) { total += values[index]; });
    total = id.group_sum(total);
    when(id.local_x == 0, [&] { partials[id.group_x] = total; });
  });
  const Bytes bytes = make_random_array<uint8_t>(100'001, 8);
  for_each_device([&](const DeviceInfo& device) {
    const DeviceArray values(bytes);
    DeviceArray<uint32_t> partials(70);
    DeviceArray<uint32_t> total(1);
    const Report first =
        sum.execute_on(device.id, LaunchGrid{Range{70}, Range{32}}, in(values), out(partials), 100'001U);
    const Report second = sum.execute_on(device.id, LaunchGrid{Range{1}, Range{32}}, in(partials), out(total), 70U);
    EXPECT_EQ(first.bytes_downloaded + second.bytes_downloaded, 0);
    EXPECT_LE(second.bytes_uploaded, sizeof(uint32_t));
    EXPECT_EQ(total.read()[0], std::accumulate(bytes.begin(), bytes.end(), 0U));
    EXPECT_TRUE(values.read() == bytes);
  });
}

}  // namespace
}  // namespace gpuworth::portable
