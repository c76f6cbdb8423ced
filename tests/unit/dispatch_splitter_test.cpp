#include "backends/gpu/dispatch_splitter.h"

#include <gmock/gmock.h>

#include <utility>

#include "core/base/random.h"
#include "tests/support/paused_clock.h"

namespace gpuworth::gpu {
namespace {

constexpr Milliseconds watchdog_timeout{500};

/// A GPU that runs `concurrent_group_count` work-groups at a time, and times each submitted job.
struct WatchdogGpu {
  size_t concurrent_group_count;
  Milliseconds group_time;
  Milliseconds compile_time{};  ///< Spent on the host, in the first dispatch.

  PausedClock clock{};
  Milliseconds job_time{};
  Milliseconds longest_job_time{};
  size_t dispatch_count = 0;
  size_t wait_count = 0;
  DispatchSplitter splitter{[this] {
                              ++wait_count;
                              submit_job();
                            },
                            [this] { submit_job(); }};

  void submit_job() {
    longest_job_time = std::max(longest_job_time, job_time);
    PausedClock::advance(std::exchange(job_time, {}));
  }

  void launch(GridSize grid, DispatchCalibration& calibration, const DispatchSplitter::Dispatch& on_dispatch = {}) {
    splitter.enqueue_launch(grid, calibration, [&](const GroupRange& range) {
      PausedClock::advance(std::exchange(compile_time, {}));
      const size_t group_count = range.count[0] * range.count[1] * range.count[2];
      job_time += group_time * static_cast<double>(divide_up(group_count, concurrent_group_count));
      ++dispatch_count;
      if (on_dispatch) on_dispatch(range);
    });
  }
};

TEST(DispatchSplitter, EveryGroupRunsOnceAndNoJobReachesTheWatchdog) {
  for (size_t seed = 0; seed < 300; ++seed) {
    auto next = [&, index = size_t{0}](size_t bound) mutable { return 1 + random_bits(seed, index++) % bound; };
    const GridSize grid{next(seed % 2 == 0 ? 300 : 5), next(12), next(4)};
    WatchdogGpu gpu{next(20), Milliseconds(240.0 / static_cast<double>(next(seed % 3 == 0 ? 4 : 2000))),
                    Seconds(seed % 5 == 0 ? 3 : 0)};
    std::vector<int> run_counts(grid[0] * grid[1] * grid[2]);
    DispatchCalibration calibration;
    for (int run = 0; run < 3; ++run) {
      gpu.launch(grid, calibration, [&](const GroupRange& range) {
        for (size_t axis = 0; axis < 3; ++axis) ASSERT_LE(range.offset[axis] + range.count[axis], grid[axis]);
        for (size_t z = range.offset[2]; z < range.offset[2] + range.count[2]; ++z) {
          for (size_t y = range.offset[1]; y < range.offset[1] + range.count[1]; ++y) {
            for (size_t x = 0; x < range.count[0]; ++x) ++run_counts[(z * grid[1] + y) * grid[0] + range.offset[0] + x];
          }
        }
      });
    }
    gpu.submit_job();
    EXPECT_THAT(run_counts, testing::Each(3)) << "seed " << seed;
    EXPECT_LT(gpu.longest_job_time.count(), watchdog_timeout.count()) << "seed " << seed;
  }
}

TEST(DispatchSplitter, ShortLaunchesAreNotSubmittedAsOneLongJob) {
  WatchdogGpu gpu{1, Milliseconds(1)};
  DispatchCalibration calibration;
  for (int run = 0; run < 100; ++run) gpu.launch({30, 1, 1}, calibration);
  gpu.submit_job();
  EXPECT_LT(gpu.longest_job_time.count(), watchdog_timeout.count());
}

TEST(DispatchSplitter, AFastCardGetsOneDispatchAndNoWait) {
  for (const GridSize grid : {GridSize{1, 1, 1}, {17, 1, 1}, {4370, 1, 1}, {65'535, 16, 1}, {256, 256, 3}}) {
    WatchdogGpu gpu{1000, Milliseconds(0.02), Seconds(2)};
    DispatchCalibration calibration;
    gpu.launch(grid, calibration);
    EXPECT_LE(gpu.dispatch_count, 12);
    gpu.dispatch_count = gpu.wait_count = 0;
    gpu.launch(grid, calibration);
    EXPECT_EQ(gpu.dispatch_count, 1) << grid[0];
    EXPECT_EQ(gpu.wait_count, 0);
  }
}

TEST(DispatchSplitter, LongGroupsThatRunConcurrentlyAreNotSerialized) {
  for (const double group_milliseconds : {100, 200, 900}) {
    WatchdogGpu gpu{80, Milliseconds(group_milliseconds)};
    DispatchCalibration calibration;
    gpu.launch({64, 1, 1}, calibration);
    gpu.dispatch_count = 0;
    gpu.launch({64, 1, 1}, calibration);
    EXPECT_EQ(gpu.dispatch_count, 1) << group_milliseconds;
  }
}

TEST(DispatchSplitter, ACalibrationIsReusedOnlyForTheSameSizes) {
  CalibrationCache cache;
  const auto get_calibration = [&](uint32_t k, float scale, size_t group_count) {
    return cache.get_calibration({{}, {{"k", k}, {"scale", scale}}}, {64, group_count});
  };
  const auto first = get_calibration(8, 1, 100);
  EXPECT_EQ(get_calibration(8, 2, 100), first);
  const auto second = get_calibration(8000, 2, 100);
  EXPECT_NE(second, first);
  EXPECT_NE(get_calibration(8000, 2, 200), second);
}

}  // namespace
}  // namespace gpuworth::gpu
