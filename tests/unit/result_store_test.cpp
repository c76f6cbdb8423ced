#include "app/session/result_store.h"

#include <gmock/gmock.h>

#include <thread>

#include "app/session/render_gate.h"
#include "app/session/replay_session.h"
#include "tests/support/paused_clock.h"
#include "tests/support/test_registry.h"

namespace gpuworth {
namespace {

class ResultStoreTest : public testing::Test {
 protected:
  ResultStoreTest() {
    store.update([&](ResultStore::Contents& contents) {
      contents.open_problem({{&add_operation, ElementType::f32}, {}, {}, {}});
      contents.accepted_request = std::make_shared<const MeasurementRequest>(request);
    });
  }

  static Result make_result(double round_trip, Status status = Status::ok) {
    return {.method = "cpu/loop", .status = status, .round_trip = Milliseconds(round_trip), .sample_count = 1};
  }
  std::shared_ptr<const Snapshot> store_and_get_snapshot(const StoredResult& stored) {
    store.update([&](ResultStore::Contents& contents) { contents.get_result(stored.config) = stored; });
    return store.make_snapshot(request);
  }

  MeasurementRequest request{.problem = {&add_operation}};
  ResultStore store{get_test_registry()};
};

TEST_F(ResultStoreTest, ASnapshotNeverChanges) {
  const auto first = store_and_get_snapshot({{"cpu/loop"}, make_result(1)});
  const auto second = store_and_get_snapshot({{"cpu/loop"}, make_result(2)});
  EXPECT_EQ(first->displayed.results[0].round_trip.count(), 1);
  EXPECT_EQ(second->displayed.results[0].round_trip.count(), 2);
}

TEST_F(ResultStoreTest, AFaultIsShownWhereverItWasSeenAndIsNeverQuoted) {
  for (const StoredResult& stored : {StoredResult{{"cpu/loop"}, make_result(1), make_result(2, Status::wrong)},
                                     StoredResult{{"cpu/loop"}, make_result(1, Status::wrong), make_result(2), true}}) {
    const auto snapshot = store_and_get_snapshot(stored);
    EXPECT_EQ(snapshot->displayed.results[0].status, Status::wrong);
    EXPECT_THAT(snapshot->isolated.results, testing::IsEmpty());
  }
}

TEST_F(ResultStoreTest, AScenesBarsShowItsIsolatedResults) {
  for (const bool shows_isolated : {false, true}) {
    const auto snapshot = store_and_get_snapshot({{"cpu/loop"}, make_result(1), make_result(2), shows_isolated});
    EXPECT_EQ(snapshot->displayed.results[0].round_trip.count(), shows_isolated ? 2 : 1);
    EXPECT_EQ(snapshot->isolated.results.at(0).round_trip.count(), 2);
  }
}

TEST_F(ResultStoreTest, KeepsTheAcceptedRowsWhileAnotherProblemLoads) {
  const std::vector<MethodConfig> accepted_rows = store.make_snapshot(request)->rows;
  request.problem = {&flip_operation};
  EXPECT_EQ(store.make_snapshot(request)->rows, accepted_rows);
}

TEST_F(ResultStoreTest, OneRowStandsForAMissingBackendAmongAllMethods) {
  store.update([](ResultStore::Contents& contents) { contents.device_lists["cuda"] = {{}, "no driver"}; });
  request.shows_all_methods = true;
  const auto snapshot = store.make_snapshot(request);
  EXPECT_THAT(snapshot->rows, testing::Not(testing::Contains(MethodConfig{"cuda/naive"})));
  EXPECT_EQ(snapshot->displayed.results.at(snapshot->find_row({"cuda/tuned"}).value_or(0)).reason, "no driver");
}

TEST(Replay, ASceneFindsTheRecordingOfItsOwnBatchSize) {
  Report recording;
  for (const size_t batch : {1, 7})
    recording.result_sets.emplace_back().problem.shape = {&matmul_operation, ElementType::f32, 4, 4, 4, batch};
  Scene scene{.problem = {.operation = &matmul_operation, .size = ProblemSize{4}}};
  scene.problem.batch = 7;
  EXPECT_EQ(find_recorded_set(recording, scene), 1);
}

TEST(RenderGate, StopsDrawingOnlyWhileSomethingIsTimed) {
  const PausedClock clock;
  RenderGate gate;
  const auto draw_frame = [&] { gate.report_frame([] {}); };
  gate.close_during_runs();
  draw_frame();
  EXPECT_TRUE(gate.may_draw(false, Milliseconds(500)));
  EXPECT_FALSE(gate.may_draw(true, Milliseconds(500)));

  std::atomic<bool> is_closed = false;
  const std::jthread measurement([&](const std::stop_token& stop) {
    gate.close_after_next_frame(stop);
    is_closed = true;
  });
  while (!is_closed) draw_frame();
  draw_frame();
  EXPECT_FALSE(gate.may_draw(false, Milliseconds(500)));
  gate.open();
  EXPECT_TRUE(gate.may_draw(true, Milliseconds(500)));
}

TEST_F(ResultStoreTest, TheTimelineKeepsTheLatestPoints) {
  store.update([](ResultStore::Contents& contents) {
    for (size_t index = 0; index <= max_timeline_length; ++index)
      contents.add_timeline_point({"cpu/loop", Milliseconds(index)});
  });
  const auto snapshot = store.make_snapshot(request);
  EXPECT_EQ(snapshot->timeline.size(), max_timeline_length);
  EXPECT_EQ(snapshot->timeline.front().round_trip.count(), 1);
}

}  // namespace
}  // namespace gpuworth
