// Bounds checks, divergent barriers and exceeded limits, on every device.

#include <climits>

#include "tests/conformance/library_devices.h"
#include "tests/conformance/random_arrays.h"

namespace gpuworth::portable {
namespace {

TEST(LibraryChecks, OutOfBoundsAccessesOfEveryKindAreErrors) {
  const auto access =
      kernel("access", {"words", "bytes", "indices"}, [](auto id, auto words, auto bytes, auto indices) {
        auto tile = shared_array<uint32_t>(id, 6, "tile");
        store_vector(tile, indices[0], load_vector<4>(words, indices[1]));
        atomic_add(words, indices[2], as_words(bytes)[indices[3]] + bytes[indices[4]]);
      });
  for_each_executor([&](const Executor& execute) {
    Words words(7);
    const Bytes bytes(7);
    const auto get_error = [&](const Words& indices) {
      return error_of(
          [&] { execute(access.call(LaunchGrid{Range{1}, Range{1}}, inout(words), in(bytes), in(indices))); });
    };
    EXPECT_EQ(get_error({0, 0, 6, 0, 6}), "nothing was thrown");
    EXPECT_EQ(get_error({1, 0, 6, 0, 6}), "a subscript is outside tile, which has 6 elements");
    EXPECT_HOLDS(get_error({0, 1, 6, 0, 6}), "outside words");
    EXPECT_HOLDS(get_error({0, 0, 7, 0, 6}), "outside words");
    EXPECT_HOLDS(get_error({0, 0, 6, 1, 6}), "outside bytes");
    EXPECT_HOLDS(get_error({0, 0, 6, 0, 7}), "outside bytes");
  });
}

/// A guard must remove the bounds check exactly if no index that passes it is outside the array.
TEST(LibraryChecks, GuardsRemoveOnlyUnnecessaryBoundsChecks) {
  for (uint32_t test_case = 0; test_case < 6 * 2 * 2 * 12; ++test_case) {
    const auto bound = static_cast<int32_t>(test_case / 24) - 1;
    const bool is_else_branch = test_case / 6 % 2 == 1;
    const int32_t offset = test_case / 12 % 2 == 0 ? 0 : -2;  // Indices leave the array at one end or the other.
    const auto passes_guard = [=](auto index) {
      return std::array{(index < bound), index <= bound, (index > bound),
                        index >= bound,  index == bound, !(bound > index)}
          .at(test_case % 6);
    };
    bool expects_check = false;
    for (int32_t index = offset; index < offset + 8; ++index)
      expects_check |= passes_guard(index) != is_else_branch && (index < 0 || index >= 6);
    Words values(6);
    const auto call = kernel([=](auto id, auto output) {
                        when(
                            passes_guard(to_int(id.x) + offset),
                            [&] {
                              if (!is_else_branch) output[to_int(id.x) + offset] = 1;
                            },
                            [&] {
                              if (is_else_branch) output[to_int(id.x) + offset] = 1;
                            });
                      }).call(Range{8}, out(values));
    const bool is_inequality = test_case % 6 == 4 && is_else_branch;  // An interval cannot exclude one value.
    EXPECT_EQ(Plan(call).checks_subscripts(), expects_check || is_inequality) << test_case;
  }
  // The sum wraps, so the CPU cannot use its 64-bit form as the offset.
  Words values(4);
  kernel([](auto id, auto output) {
    const auto previous = id.x + UINT_MAX;
    when(previous < 4, [&] { output[previous] = id.x; });
  }).execute_on("cpu", Range{9}, out(values));
  EXPECT_EQ(values, (Words{1, 2, 3, 4}));
}

/// The guard is on a sum or a difference, and the subscript is one of its operands.
TEST(LibraryChecks, GuardsOnSumsAndDifferencesBoundTheirOperands) {
  for (uint32_t test_case = 0; test_case < 4 * 2 * 2 * 24; ++test_case) {
    const auto bound = static_cast<int32_t>(test_case / 16) - 12;
    const int32_t offset = test_case / 8 % 2 == 0 ? 0 : -2;
    const auto passes_guard = [=](auto index) {
      const auto result = std::array{index + 3, 3 + index, index - 3, 3 - index}.at(test_case % 4);
      return test_case / 4 % 2 == 0 ? result < bound : result >= bound;
    };
    bool expects_check = false;
    for (int32_t index = offset; index < offset + 8; ++index)
      expects_check |= passes_guard(index) && (index < 0 || index >= 6);
    Words values(6);
    const auto call = kernel([=](auto id, auto output) {
                        const auto index = to_int(id.x) + offset;
                        when(passes_guard(index), [&] { output[index] = 1; });
                      }).call(Range{8}, out(values));
    EXPECT_EQ(Plan(call).checks_subscripts(), expects_check) << test_case;
  }
  // A difference that wraps says nothing about its operand: id.x is 0 here too.
  Words values(8);
  const auto store_previous = kernel([](auto id, auto output) { when(id.x - 1 > 2, [&] { output[id.x - 4] = 1; }); });
  EXPECT_HOLDS(error_of([&] { store_previous.execute_on("cpu", Range{8}, out(values)); }), "a subscript is outside");
}

TEST(LibraryChecks, DivergentBarriersAndExceededLimitsAreErrors) {
  Words data(64);
  using Array = View<uint32_t, Role::inout, detail::Mode::recording, false>;
  const auto get_error = [&](const std::function<void(const GroupId&, const Array&)>& body,
                             const LaunchGrid& grid = {Range{2}, Range{32}}) {
    return error_of([&] { kernel(body).execute_on("cpu", grid, inout(data)); });
  };
  const auto wait = [](const auto&...) { GroupId::barrier(); };
  const char* in_when = "barrier is under divergent control flow, in a when()";
  const char* in_loop = "barrier is under divergent control flow, in a loop";
  EXPECT_HOLDS(get_error([&](auto& id, auto&) { when(id.x < 64, wait); }), in_when);
  EXPECT_HOLDS(get_error([&](auto& id, auto& a) { when(a[id.x] > 0, [] {}, wait); }), in_when);
  EXPECT_HOLDS(get_error([&](auto& id, auto& a) { when(id.x > 0, [&] { loop(a[0], wait); }); }), in_when);
  EXPECT_HOLDS(get_error([&](auto&, auto& a) { loop(atomic_add(a, 0, 1), wait); }), in_loop);
  EXPECT_HOLDS(get_error([&](auto& id, auto&) { loop_while(9, [&] { return id.x > 3; }, wait); }), in_loop);
  EXPECT_HOLDS(get_error([&](auto& id, auto&) {
                 auto count = id.variable(1U);
                 loop(id.group_count, [&](auto) {
                   loop(count, wait);
                   when(id.local_x == 0, [&] { count = 2; });
                 });
               }),
               in_loop);
  EXPECT_HOLDS(get_error([](auto& id, auto& a) { when(id.x > 0, [&] { a[id.x] = id.subgroup_sum(id.x); }); }),
               "reduction or shuffle is under divergent");
  EXPECT_EQ(get_error([&](auto& id, auto& a) {
              when(id.group_max(id.x) > id.y, [&] { loop(a[id.group_x] + id.group_x, wait); });
            }),
            "nothing was thrown");

  EXPECT_HOLDS(get_error([](auto& id, auto&) { shared_array<float>(id, 12'289); }),
               "need 49,156 bytes of shared memory, and the limit is 49,152");
  EXPECT_HOLDS(get_error([](auto& id, auto&) { shared_array<float>(id, size_t{1} << 32); }), "the limit is 49,152");
  EXPECT_HOLDS(get_error([](auto& id, auto&) { shared_array<float>(id, 0, "tile"); }), "tile has length 0");
  EXPECT_HOLDS(get_error([](auto& id, auto& a) { a[0] = id.group_sum(id.x); }, {Range{1}, Range{48}}),
               "multiple of 32, not 48");
  EXPECT_HOLDS(get_error([&](auto& id, auto&) { loop(0, 9, id.group_x, wait); }), "step of a loop() can be 0");
  EXPECT_HOLDS(get_error(wait, {Range{1}, Range{32, 33}}), "the group size 32x33 must be from 1 to 1,024");
  EXPECT_HOLDS(get_error(wait, LaunchGrid::cover(Range{8}, Range{0})), "the group size 0");
  EXPECT_HOLDS(get_error(wait, {Range{size_t{1} << 59}, Range{32}}), "must be from 0 to 67,108,863");
}

TEST(LibraryChecks, ADeviceRejectsWhatExceedsItsOwnLimits) {
  if (conformance::subject().options.gl_api != GlApi::es) GTEST_SKIP() << "only GLES has fixed limits";
  for_each_executor([](const Executor& execute) {
    const auto get_error = [&](size_t group_size, size_t length) {
      const auto declare = kernel([=](auto id) { shared_array<float>(id, length); });
      return error_of<MethodError>([&] { execute(declare.call(LaunchGrid{Range{1}, Range{group_size}})); });
    };
    EXPECT_EQ(get_error(129, 1), "needs groups of 129 threads, and this device allows 128");
    EXPECT_EQ(get_error(128, 4097), "needs 16,388 bytes of shared memory, and this device allows 16,384");
  });
}

}  // namespace
}  // namespace gpuworth::portable
