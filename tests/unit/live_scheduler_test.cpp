#include "app/session/live_scheduler.h"

#include <gmock/gmock.h>

#include "core/results/comparison.h"
#include "tests/support/scripted_backend.h"
#include "tests/support/simulated_backend.h"

namespace gpuworth {
namespace {

BackendRegistry make_cpu_and_gpu_registry() {
  BackendRegistry registry;
  registry.add_operation(add_operation);
  registry.add_backend(describe_simulated_backend("cpu", {DeviceKind::cpu, 1e3}, true));
  registry.add_backend(describe_simulated_backend("gpu", {DeviceKind::gpu, 1e4, Milliseconds(1)}, false));
  return registry;
}

class LiveSchedulerTest : public testing::Test {
 protected:
  void submit_request() { scheduler.accept_request(std::make_shared<const MeasurementRequest>(request)); }
  std::shared_ptr<const Snapshot> run_steps(int count) {
    for (int step = 0; step < count; ++step) scheduler.run_next_step([&](const Progress&) { ++isolated_step_count; });
    return store.make_snapshot(request);
  }
  size_t count_ranked_rows() { return std::ranges::count_if(run_steps(0)->displayed.results, &Result::is_ranked); }

  PausedClock clock;
  BackendRegistry registry = make_cpu_and_gpu_registry();
  MeasurementRequest request{.problem = {.operation = &add_operation, .size = ProblemSize{1000}},
                             .runs_all_rows = true};
  ResultStore store{registry};
  LiveScheduler scheduler{registry, {.runs_in_process = true}, store};
  size_t isolated_step_count = 0;
};

TEST_F(LiveSchedulerTest, KeepsItsResultsUntilTheProblemReallyChanges) {
  submit_request();
  run_steps(2);
  ASSERT_EQ(count_ranked_rows(), 2);

  request.problem.size = ProblemSize{max_operand_size, 2};
  EXPECT_THROW(submit_request(), InputError);
  EXPECT_EQ(count_ranked_rows(), 2);
  request.problem.size = ProblemSize{1000};
  request.shows_all_methods = true;
  submit_request();
  EXPECT_EQ(count_ranked_rows(), 2);

  request.problem.size = ProblemSize{1001};
  submit_request();
  EXPECT_EQ(count_ranked_rows(), 0);
  EXPECT_THAT(run_steps(0)->timeline, testing::IsEmpty());
}

TEST_F(LiveSchedulerTest, RunsOnlyTheSelectedRowUnlessAllAreRequested) {
  request.runs_all_rows = false;
  submit_request();
  const auto snapshot = run_steps(5);
  EXPECT_EQ(snapshot->auto_selection.config.method, "gpu/tuned");
  EXPECT_THAT(snapshot->timeline,
              testing::AllOf(testing::SizeIs(5), testing::Each(testing::Field(&TimelinePoint::method, "gpu/tuned"))));
  EXPECT_EQ(count_ranked_rows(), 1);
}

TEST_F(LiveSchedulerTest, TimesTheVerdictsMethodsAgainOnceWithDrawingPaused) {
  submit_request();
  EXPECT_FALSE(compare_devices(run_steps(2)->isolated));
  EXPECT_EQ(isolated_step_count, 0);

  const auto snapshot = run_steps(1);
  EXPECT_THAT(snapshot->displayed.results, testing::Each(testing::Field(&Result::is_live, true)));
  EXPECT_THAT(snapshot->isolated.results,
              testing::AllOf(testing::SizeIs(2), testing::Each(testing::Field(&Result::is_live, false))));
  const size_t first_count = isolated_step_count;
  EXPECT_GT(first_count, 0);
  run_steps(5);
  EXPECT_EQ(isolated_step_count, first_count);
}

TEST_F(LiveSchedulerTest, MeasuresPeakRatesOnlyForTheLimitsView) {
  submit_request();
  EXPECT_EQ(run_steps(6)->displayed.results[1].peak_rates.memory_bandwidth, 0);
  request.page = Page::limits;
  submit_request();
  EXPECT_EQ(run_steps(2)->displayed.results[1].peak_rates.memory_bandwidth, 1e7);
}

TEST_F(LiveSchedulerTest, DropsASweepWhenItsProblemChanges) {
  request.page = Page::sweep;
  submit_request();
  EXPECT_EQ(run_steps(2)->sweep->points.size(), 2);
  request.is_sweep_running = false;
  submit_request();
  EXPECT_EQ(run_steps(2)->sweep->points.size(), 2);
  request.problem.batch = 2;
  submit_request();
  EXPECT_EQ(run_steps(0)->sweep, nullptr);
}

TEST_F(LiveSchedulerTest, OpeningTheSameProblemAgainDiscardsItsResults) {
  submit_request();
  run_steps(2);
  ++request.file_open_count;
  submit_request();
  EXPECT_EQ(count_ranked_rows(), 0);
}

TEST_F(LiveSchedulerTest, SelectingAFailedMethodRunsItAgain) {
  DeviceScript script{.after_run = [](Transfer, bool, auto) { throw MethodError(Status::failed, "once"); }};
  registry.add_backend(describe_scripted_backend(script));
  const auto select_and_get_status = [&](const char* method) {
    request.runs_all_rows = false;
    request.selected = {method};
    submit_request();
    const auto snapshot = run_steps(3);
    return snapshot->displayed.results.at(snapshot->find_row(request.selected).value_or(0)).status;
  };
  EXPECT_EQ(select_and_get_status("scripted/tuned"), Status::failed);
  script.after_run = nullptr;
  EXPECT_EQ(select_and_get_status("cpu/tuned"), Status::ok);
  EXPECT_EQ(select_and_get_status("scripted/tuned"), Status::ok);
}

TEST_F(LiveSchedulerTest, TheLiveViewRunsOnlyTheSelectedRowAndKeepsItsTimesApart) {
  request.page = Page::live;
  submit_request();
  const auto snapshot = run_steps(5);
  EXPECT_EQ(snapshot->live_frame->row.method, "gpu/tuned");
  EXPECT_EQ(snapshot->live_frame->serial, 5);
  EXPECT_EQ(count_ranked_rows(), 1);

  request.selected = {"cpu/tuned"};
  submit_request();
  EXPECT_EQ(run_steps(1)->live_frame->row.method, "cpu/tuned");
  EXPECT_EQ(count_ranked_rows(), 2);
  EXPECT_EQ(isolated_step_count, 0);

  const auto count_race_samples = [&] {
    MeasurementRequest race = request;
    race.page = Page::race;
    return store.make_snapshot(race)->displayed.results[0].sample_count;
  };
  const size_t race_sample_count = count_race_samples();
  PausedClock::advance(Seconds(1));
  EXPECT_EQ(run_steps(1)->displayed.results[0].sample_count, 2);
  EXPECT_EQ(count_race_samples(), race_sample_count);
}

TEST_F(LiveSchedulerTest, AWrongResultInTheLiveViewIsNotShownAndStandsInEveryView) {
  DeviceScript script;
  registry.add_backend(describe_scripted_backend(script));
  request.page = Page::live;
  request.selected = {"scripted/tuned"};
  submit_request();
  const uint64_t serial = run_steps(2)->live_frame->serial;
  script.after_run = [](Transfer, bool, std::span<std::byte> output) { output.back() ^= std::byte{1}; };
  EXPECT_EQ(run_steps(2)->live_frame->serial, serial);
  for (const Page page : {Page::live, Page::race}) {
    request.page = page;
    const auto snapshot = run_steps(0);
    EXPECT_EQ(snapshot->displayed.results.at(snapshot->find_row(request.selected).value_or(0)).status, Status::wrong);
  }
}

}  // namespace
}  // namespace gpuworth
