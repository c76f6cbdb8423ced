#include "app/session/live_session.h"

#include <gmock/gmock.h>

#include <thread>

#include "app/session/actions.h"
#include "core/operations/problem_shape.h"
#include "tests/support/simulated_backend.h"

namespace gpuworth {
namespace {

BackendRegistry make_cpu_only_registry() {
  BackendRegistry registry;
  registry.add_operation(add_operation);
  registry.add_backend(describe_simulated_backend("cpu", {}, true));
  return registry;
}

class LiveSessionTest : public testing::Test {
 protected:
  void run_frame() {
    session.update(state);
    session.report_frame(state, [] {});
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  bool run_frames_until(const std::function<bool()>& condition) {
    for (int frame = 0; frame < 20'000 && !condition(); ++frame) run_frame();
    return condition();
  }
  bool wait_for_samples(size_t count) {
    return run_frames_until([&] { return state.snapshot->total_sample_count >= count; });
  }
  void request_size(const ProblemSize& size) {
    state.request.problem.size = size;
    ++state.request.generation;
  }

  PausedClock clock;
  BackendRegistry registry = make_cpu_only_registry();
  State state{.registry = &registry, .request = {.problem = {.operation = &add_operation, .size = ProblemSize{100}}}};
  LiveSession session{registry, {.runs_in_process = true}};
};

TEST_F(LiveSessionTest, ARejectedRequestIsRolledBackOnceAndTheNextIsAccepted) {
  ASSERT_TRUE(wait_for_samples(1));
  request_size({max_operand_size, 2});
  ASSERT_TRUE(run_frames_until([&] { return state.toast.is_error; }));
  EXPECT_EQ(state.request.problem.size, ProblemSize{100});

  request_size({200});
  ASSERT_TRUE(run_frames_until([&] { return state.snapshot->displayed.problem.shape.n == 200; }));
  EXPECT_FALSE(state.toast.is_error);
}

TEST_F(LiveSessionTest, NothingIsMeasuredWhileFrozen) {
  ASSERT_TRUE(wait_for_samples(1));
  const size_t sample_count = state.snapshot->total_sample_count;
  state.is_frozen = true;
  for (int frame = 0; frame < 100; ++frame) run_frame();
  state.is_frozen = false;
  session.update(state);
  EXPECT_LE(state.snapshot->total_sample_count, sample_count + 2);  // One step was running, and one was allowed.
}

}  // namespace
}  // namespace gpuworth
