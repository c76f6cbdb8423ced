// Sweeps of devices whose times are known, because only they move the clock.

#include <gmock/gmock.h>

#include "core/backend/method_selection.h"
#include "core/results/report_file.h"
#include "core/results/verdict_text.h"
#include "core/runner/sweep_runner.h"
#include "tests/support/simulated_backend.h"

namespace gpuworth {
namespace {

using testing::HasSubstr;

/// 100 MB/s, which takes 0.12 ms for the 12,000 bytes of `Sweeping`'s problem.
constexpr SimulatedSpeeds slow_cpu{DeviceKind::cpu, 1e5};

BackendRegistry make_sweep_registry(SimulatedSpeeds other) {
  BackendRegistry registry;
  registry.add_operation(add_operation);
  registry.add_backend(describe_simulated_backend("cpu", slow_cpu, true));
  registry.add_backend(describe_simulated_backend("other", other, false));
  return registry;
}

std::string format_sentence(const Sweep& sweep) { return format_verdict(decide_verdict(sweep)).get_sentence(); }

class Sweeping {
 public:
  explicit Sweeping(SimulatedSpeeds other) : registry(make_sweep_registry(other)) {}

  void step() { runner_.measure_next_size(client_, {}); }
  [[nodiscard]] const Sweep& sweep() const { return runner_.get_sweep(); }
  const Sweep& finish() {
    while (!sweep().is_complete) step();
    return sweep();
  }

  const BackendRegistry registry;
  std::function<bool()> cancelled = [] { return false; };

 private:
  static constexpr SamplingBudget budget{Milliseconds(2), Milliseconds(12), Milliseconds(60)};

  PausedClock clock_;
  BenchmarkClient client_{registry, {}, true, [this] { return cancelled(); }};
  SweepRunner runner_{{.operation = &add_operation, .size = ProblemSize{1000}},
                      select_sweep_methods(registry, add_operation),
                      {budget, {}, budget, Milliseconds(2.4), Seconds(600)}};
};

TEST(Sweep, FindsTheCrossingThatLatencyAndBandwidthMake) {
  // bytes / 1e5 = 0.3 + bytes / 5e5 + bytes / 5e5 at 50,000 bytes.
  Sweeping sweeping({DeviceKind::gpu, 5e5, Milliseconds(0.3), 5e5});
  const Sweep& sweep = sweeping.finish();
  const auto crossovers = find_crossovers(sweep);
  ASSERT_EQ(crossovers.size(), 1);
  EXPECT_EQ(crossovers[0].winner, Winner::gpu);
  EXPECT_THAT(count_total_bytes(sweep.points[crossovers[0].before].problem.shape),
              testing::AllOf(testing::Gt(30'000), testing::Lt(50'000)));
  EXPECT_THAT(count_total_bytes(sweep.points[crossovers[0].after].problem.shape),
              testing::AllOf(testing::Gt(50'000), testing::Lt(80'000)));
  EXPECT_TRUE(std::ranges::any_of(sweep.points, [](const ResultSet& point) { return point.problem.shape.n % 2 == 1; }));
  // 0.348 ms against 0.12; and 0.024 + 0.324 / N is under 0.12 / 1.05 from N = 4.
  EXPECT_THAT(format_sentence(sweep),
              testing::ContainsRegex(
                  "At 1000 the CPU wins by (2.[89]|3.0)×: the GPU spends 93% of its time moving the "
                  "data and wins with 4 sums per upload but not with 3 .measured.; it overtakes the CPU between"));
}

TEST(Sweep, MeasuresABreakEvenCountThatIncludesTheLaunchCost) {
  // The estimate is 5, but 0.024 + 0.08 + 0.324 / N is under 0.12 / 1.05 only from N = 32.
  Sweeping sweeping({DeviceKind::gpu, 5e5, Milliseconds(0.3), 5e5, {}, Milliseconds(0.08)});
  const Sweep& sweep = sweeping.finish();
  EXPECT_EQ(find_break_even_operation_count(*sweep.find_requested_point()), 5);
  const auto [losing_count, winning_count] = find_break_even_bounds(sweep.break_even_probes);
  EXPECT_THAT(losing_count, testing::AllOf(testing::Ge(24), testing::Le(34)));
  EXPECT_THAT(winning_count, testing::Optional(testing::AllOf(testing::Ge(30), testing::Le(42))));
  const std::string json = report_to_json({.machine = {}, .result_sets = {}, .sweeps = {sweep}});
  EXPECT_EQ(format_sentence(report_from_json("", json, sweeping.registry).sweeps.at(0)), format_sentence(sweep));

  // With launches slower than the CPU's whole run, the estimate is still finite.
  EXPECT_THAT(format_sentence(Sweeping({DeviceKind::gpu, 5e5, {}, 5e5, {}, Milliseconds(0.2)}).finish()),
              HasSubstr("does not win even with"));
}

TEST(Sweep, CannotCallAMethodAgainstItself) {
  Sweeping sweeping({DeviceKind::gpu, slow_cpu.kernel_rate});
  EXPECT_THAT(find_crossovers(sweeping.finish()), testing::IsEmpty());
  EXPECT_THAT(format_sentence(sweeping.sweep()),
              testing::AllOf(HasSubstr("too close to call"),
                             HasSubstr("does not win even with 64 sums per upload (measured)")));
}

TEST(Sweep, SaysWhenTheCrossingIsOutOfRangeOrThereIsNoGpu) {
  EXPECT_THAT(format_sentence(Sweeping({DeviceKind::gpu, 5e5, {}, 5e4}).finish()), HasSubstr("not in this range"));
  EXPECT_THAT(format_sentence(Sweeping({DeviceKind::cpu, 5e5}).finish()), HasSubstr("there is no real GPU here"));
}

TEST(Sweep, KeepsWholeSizesWhenCancelledAndGoesOn) {
  Sweeping sweeping({DeviceKind::gpu, 5e5});
  sweeping.step();
  int polls = 0;
  sweeping.cancelled = [&] { return ++polls > 8; };
  EXPECT_THROW(sweeping.step(), Cancelled);
  ASSERT_EQ(sweeping.sweep().points.size(), 1);
  EXPECT_THAT(format_verdict(decide_verdict(sweeping.sweep())).basis, HasSubstr("stopped early"));

  sweeping.cancelled = [] { return false; };
  EXPECT_EQ(count_total_bytes(sweeping.finish().points.front().problem.shape), 4032);
  const std::string json = report_to_json({.machine = {}, .result_sets = {}, .sweeps = {sweeping.sweep()}});
  const Report read = report_from_json("", json, sweeping.registry);
  ASSERT_EQ(read.sweeps.size(), 1);
  EXPECT_EQ(read.sweeps[0].points.size(), sweeping.sweep().points.size());
  EXPECT_EQ(format_sentence(read.sweeps[0]), format_sentence(sweeping.sweep()));
}

}  // namespace
}  // namespace gpuworth
