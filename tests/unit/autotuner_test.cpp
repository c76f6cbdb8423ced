#include "core/backend/autotuner.h"

#include <gmock/gmock.h>
#include <sys/stat.h>

#include <fstream>
#include <thread>

#include "core/base/error.h"
#include "core/operations/matmul/matmul.h"
#include "core/operations/operation_descriptor.h"
#include "tests/support/paused_clock.h"

namespace gpuworth {
namespace {

class AutotunerTest : public testing::Test {
 protected:
  ~AutotunerTest() override { std::filesystem::remove_all(directory); }

  /// A negative time makes the variant fail. Each call opens the cache anew, as another process would.
  size_t select_among(const std::vector<double>& times) {
    TuningTask task{"method", {}, shape, {}, true};
    for (size_t index = 0; index < times.size(); ++index) task.variant_names.push_back(std::to_string(index));
    run_count = 0;
    task.prepare_variant = [&](size_t index) -> VariantTimer {
      if (times[index] < 0) throw MethodError(Status::failed, "does not compile");
      PausedClock::advance(compile_time);
      return [this, time = Milliseconds(times[index])] {
        const Milliseconds taken = ++run_count == interrupted_run ? 20 * time : time;
        PausedClock::advance(taken);
        return taken;
      };
    };
    TuningCache cache(directory, device, build_id);
    return select_variant(cache, task);
  }
  [[nodiscard]] std::filesystem::path get_entry_path() const { return *std::filesystem::directory_iterator(directory); }

  PausedClock clock;
  std::filesystem::path directory = testing::TempDir() + "tuning-" + std::to_string(getpid());
  DeviceInfo device{"gpu:0", "card", DeviceKind::gpu, "driver 1"};
  std::string build_id = "build 1";
  Shape shape{&matmul_operation, ElementType::f32, 1001, 1001, 1001};
  Milliseconds compile_time{};
  size_t run_count = 0;
  size_t interrupted_run = 0;
};

TEST_F(AutotunerTest, SelectsTheFastestWhicheverRunIsInterrupted) {
  for (interrupted_run = 0; interrupted_run < 12; ++interrupted_run) {
    std::filesystem::remove_all(directory);
    EXPECT_EQ(select_among({1.06, -1, 1, 3}), 2) << interrupted_run;
  }
}

TEST_F(AutotunerTest, StopsAndCachesNothingIfAVariantCorruptsTheDevice) {
  const TuningTask task{"method", {"0", "1"}, shape, [](size_t index) -> VariantTimer {
                          if (index == 1) throw ProcessRestartError("an illegal address");
                          return [] { return Milliseconds(1); };
                        }};
  TuningCache cache(directory, device, build_id);
  EXPECT_THROW(select_variant(cache, task), ProcessRestartError);
  EXPECT_EQ(select_among({2, 1}), 1);
}

TEST_F(AutotunerTest, SamplesLongEnoughForAnIdleCoreToReachItsSpeed) {
  Milliseconds threaded_time{};  // Since the one-thread variant last ran.
  TuningTask task{"method", {"one thread", "two threads"}, shape, [&](size_t index) -> VariantTimer {
                    return [&threaded_time, is_threaded = index == 1] {
                      const Milliseconds time(!is_threaded ? 0.045 : threaded_time.count() < 1 ? 0.06 : 0.027);
                      threaded_time = is_threaded ? threaded_time + time : Milliseconds{};
                      PausedClock::advance(time);
                      return time;
                    };
                  }};
  task.min_sample_time = Milliseconds(1.5);
  TuningCache cache(directory, device, build_id);
  EXPECT_EQ(select_variant(cache, task), 1);
}

TEST_F(AutotunerTest, KeepsTheDefaultInATieAndWhenEveryVariantFails) {
  EXPECT_EQ(select_among({-1, -1}), 0);
  EXPECT_EQ(select_among({1.01, 1}), 0);
}

TEST_F(AutotunerTest, StaysWithinItsBudget) {
  compile_time = Milliseconds(1000);
  const auto start = Clock::now();
  EXPECT_EQ(select_among({20, 19, 18, 17, 16}), 1);
  EXPECT_LT(Clock::now() - start, Milliseconds(2200));
  compile_time = {};
  EXPECT_EQ(select_among({20, 19, 18, 17, 16}), 4) << "the incomplete search must not be stored";
}

TEST_F(AutotunerTest, TimesAShapeClassOnceForEachDeviceDriverAndBuild) {
  const auto is_timed = [&] { return select_among({2, 1}) == 1 && run_count > 0; };
  EXPECT_TRUE(is_timed());
  shape.m += 2;
  EXPECT_EQ(select_among({1, 2}), 1);
  EXPECT_EQ(run_count, 0);
  for (std::string* part : {&device.name, &device.driver, &build_id}) {
    *part += '2';
    EXPECT_TRUE(is_timed()) << *part;
  }
  shape.n *= 2;
  EXPECT_TRUE(is_timed());
  shape.type = ElementType::u32;
  EXPECT_TRUE(is_timed());
}

TEST_F(AutotunerTest, ADamagedEntryIsTimedAgainAndReplaced) {
  select_among({2, 1});
  const std::filesystem::path path = get_entry_path();
  const auto expect_recovery = [&] {
    EXPECT_EQ(select_among({2, 1}), 1);
    EXPECT_GT(run_count, 0);
    EXPECT_EQ(select_among({1, 2}), 1);
  };
  const size_t size = file_size(path);
  for (size_t length = 0; length < size; ++length) {
    std::filesystem::resize_file(path, length);
    expect_recovery();
    std::fstream(path).seekp(static_cast<std::streamoff>(length)).put('\xFF');
    expect_recovery();
  }
  std::filesystem::remove(path);
  mkfifo(path.c_str(), 0600);
  expect_recovery();
}

TEST_F(AutotunerTest, ACacheThatCannotBeWrittenCostsOnlyTime) {
  std::ofstream(directory) << "a file in place of the directory";
  EXPECT_EQ(select_among({2, 1}), 1);
  EXPECT_EQ(select_among({1, 2}), 0);
}

TEST_F(AutotunerTest, ConcurrentWritersLeaveOneWholeEntry) {
  TuningCache(directory, device, build_id).store_variant("key", "a");
  const auto write_and_read = [&](const std::string& variant) {
    for (int round = 0; round < 100; ++round) {
      TuningCache(directory, device, build_id).store_variant("key", variant);
      EXPECT_THAT(TuningCache(directory, device, build_id).find_variant("key"),
                  testing::Optional(testing::AnyOf("a", "a longer name")));
    }
  };
  const std::jthread other(write_and_read, "a longer name");
  write_and_read("a");
}

TEST(ReduceForTuning, MeetsTheLimitsAndKeepsThinSidesAndAlignment) {
  const Shape reduced = reduce_for_tuning({&matmul_operation, ElementType::f32, 7, 30'001, 20'002}, 1e8, mebibyte);
  EXPECT_LE(count_total_bytes(reduced), mebibyte);
  EXPECT_GT(count_total_bytes(reduced), mebibyte / 4);
  EXPECT_EQ(std::tuple(reduced.m, reduced.n % 32, reduced.k % 32), std::tuple(7, 30'001 % 32, 20'002 % 32));
}

}  // namespace
}  // namespace gpuworth
