#include "app/presentation/presentation_runner.h"

#include <gmock/gmock.h>

#include <set>
#include <thread>

#include "app/session/key_bindings.h"
#include "app/session/live_session.h"
#include "app/session/scene_source.h"
#include "tests/support/simulated_backend.h"

namespace gpuworth {
namespace {

using testing::ElementsAre;

class PresentationRunnerTest : public testing::Test {
 protected:
  PresentationRunnerTest() {
    registry.add_operation(add_operation);
    registry.add_backend(describe_simulated_backend("cpu", {DeviceKind::cpu, 1e3}, true));
    registry.add_backend(describe_simulated_backend("gpu", {DeviceKind::gpu, 1e4, Milliseconds(1)}, false));
    registry.add_backend(describe_simulated_backend("software", {DeviceKind::cpu, 1e3}, false));
  }

  static Scene make_add_scene(size_t size, std::vector<MethodConfig> methods, Page page = Page::race) {
    return {.problem = {.operation = &add_operation, .size = ProblemSize{size}},
            .methods = std::move(methods),
            .page = page};
  }
  /// Returns the methods that ran.
  std::set<std::string> measure_scenes(const std::vector<Scene>& scenes) {
    BenchmarkClient client(registry, {}, true);
    std::set<std::string> methods;
    runner.set_scenes(scenes, client);
    while (const auto index = runner.find_next_measurement())
      runner.run_step(*index, client, [&](const Progress& next) { methods.insert(next.method); });
    return methods;
  }

  PausedClock clock;
  BackendRegistry registry;
  PresentationRunner runner{std::nullopt};
};

TEST_F(PresentationRunnerTest, MeasuresOnlyWhatChanged) {
  std::vector scenes{make_add_scene(1000, {{"cpu/tuned"}}), make_add_scene(1000, {{"software/tuned"}}, Page::sweep)};
  EXPECT_THAT(measure_scenes(scenes), ElementsAre("cpu/tuned", "software/tuned"));
  scenes[0].caption = "New";
  scenes[0].page = Page::limits;
  std::ranges::reverse(scenes);
  EXPECT_THAT(measure_scenes(scenes), ElementsAre());
  scenes[1].methods.push_back({"gpu/tuned"});
  EXPECT_THAT(measure_scenes(scenes), ElementsAre("gpu/tuned"));
  EXPECT_EQ(runner.get_results().find_measurement(scenes[1])->result_set->results.size(), 2);
  scenes[1].problem.seed = 2;
  EXPECT_THAT(measure_scenes(scenes), ElementsAre("cpu/tuned", "gpu/tuned"));
  EXPECT_EQ(runner.get_results().progress, 1);
}

TEST_F(PresentationRunnerTest, ReplaysOnlyScenesThatHaveNoRealGpu) {
  std::vector scenes{make_add_scene(1000, {{"cpu/tuned"}, {"gpu/tuned"}}),
                     make_add_scene(2000, {{"software/tuned"}, {"user/absent"}})};
  for (Scene& scene : scenes) scene.replay = std::make_shared<const Report>();
  EXPECT_THAT(measure_scenes(scenes), ElementsAre("cpu/tuned", "gpu/tuned"));
  EXPECT_EQ(runner.get_results().is_replayed(scenes[0]), false);
  EXPECT_EQ(runner.get_results().is_replayed(scenes[1]), true);
}

TEST_F(PresentationRunnerTest, NoFrameIsDrawnDuringTimedRunsWithoutInput) {
  RenderGate gate;
  gate.report_frame([] {});
  gate.close_during_runs();
  PausedClock::advance(Seconds(60));
  EXPECT_FALSE(gate.may_draw(true, Milliseconds::max()));
  EXPECT_TRUE(gate.may_draw(true, Milliseconds(100)));
  EXPECT_TRUE(gate.may_draw(false, Milliseconds::max()));
}

TEST_F(PresentationRunnerTest, TheLiveViewPausesMeasuringAndASlideResumesIt) {
  const std::vector scenes{make_add_scene(1000, {{"gpu/tuned"}}), make_add_scene(2000, {{"cpu/tuned"}}, Page::live),
                           make_add_scene(1, {}, Page::slide)};
  State state{.registry = &registry, .presentation = std::make_shared<const Presentation>("talk", "", scenes)};
  LiveSession session{registry, {.runs_in_process = true}};
  const auto run_frames_until = [&](const std::function<bool()>& condition) {
    for (int frame = 0; frame < 60'000 && !condition(); ++frame) {
      session.update(state);
      session.report_frame(state, [] {});
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    return condition();
  };
  dispatch(state, action::GoToScene{1});
  ASSERT_TRUE(run_frames_until([&] { return state.snapshot->live_frame && state.snapshot->live_frame->serial > 5; }));
  EXPECT_TRUE(find_scene_source(state, scenes[0]).is_pending);
  dispatch(state, action::StepScene{1});
  ASSERT_TRUE(run_frames_until([&] { return !state.is_measuring_presentation(); }));
  EXPECT_NE(find_scene_source(state, scenes[0]).result_set, nullptr);
}

}  // namespace
}  // namespace gpuworth
