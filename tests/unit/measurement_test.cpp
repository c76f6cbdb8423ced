#include <gmock/gmock.h>

#include "core/measurement/first_call.h"
#include "core/operations/problem_shape.h"
#include "core/runner/stopping_criterion.h"
#include "tests/support/simulated_backend.h"

namespace gpuworth {
namespace {

constexpr Shape thousand_sums{&add_operation, ElementType::f32, 1, 1000};

FirstCallResult start_on_simulated_gpu(double pinned_bus_rate, Transfer requested) {
  const PausedClock clock;
  SimulatedDevice device({"gpu:0", "", DeviceKind::gpu}, {DeviceKind::gpu, 1e5, {}, 1e4, pinned_bus_rate}, false);
  return start_benchmark(device, {&add_operation, "gpu/tuned"}, generate_inputs(thousand_sums, Fill::standard, 1),
                         requested, Seconds(1), {})
      .first_call;
}

TEST(TransferModeSelector, AutoKeepsTheFastestMode) {
  EXPECT_EQ(start_on_simulated_gpu(2e4, Transfer::automatic).transfer, Transfer::pinned);
  EXPECT_EQ(start_on_simulated_gpu(5e3, Transfer::automatic).transfer, Transfer::pageable);
}

TEST(TransferModeSelector, ARequestedModeIsKeptAndPageableIsTimedBesideIt) {
  const FirstCallResult result = start_on_simulated_gpu(5e3, Transfer::pinned);
  EXPECT_EQ(result.transfer, Transfer::pinned);
  // 12,000 bytes cross the bus in 1.2 ms, and the kernel takes 0.12.
  EXPECT_NEAR(result.pageable_round_trip.value_or(Milliseconds{}).count(), 1.32, 0.02);
}

TEST(RunTimer, TrustsTheDevicesClockOnlyIfTheHostsAgrees) {
  const auto is_trusted = [](double device_time, double host_time, DeviceKind kind = DeviceKind::gpu) {
    return validate_device_time(kind, Milliseconds(device_time), Milliseconds(host_time)).has_value();
  };
  EXPECT_TRUE(is_trusted(0.01, 0.05) && is_trusted(90, 100));
  EXPECT_FALSE(is_trusted(0, 1) || is_trusted(2, 1) || is_trusted(1, 100) || is_trusted(90, 100, DeviceKind::cpu));
}

TEST(BenchmarkInstance, FeedsOutputsBackOnlyWhenAskedTo) {
  OperationDescriptor accumulate = add_operation;
  accumulate.state_links = {{.output_index = 0, .input_index = 0}};
  const PausedClock clock;
  SimulatedDevice device({"cpu:0", ""}, {}, true);
  const Inputs inputs = generate_inputs({&accumulate, ElementType::f32, 1, 1}, Fill::standard, 1);
  BenchmarkInstance instance(device, {&accumulate, "cpu/tuned"}, inputs, {Transfer::none});
  const auto run_step = [&](bool advances_state) {
    EXPECT_TRUE(instance.collect_samples({.advances_state = advances_state}).verification.is_correct);
    return *data_as<float>(instance.get_output());
  };
  float b = 0;
  inputs.sources[1].read(0, std::as_writable_bytes(std::span(&b, 1)));
  const float first_sum = run_step(false);
  EXPECT_EQ(run_step(true), first_sum);
  EXPECT_EQ(run_step(false), first_sum + b);
}

TEST(Statistics, QuantilesInterpolateAsNumpyDoes) {
  const std::vector times{Milliseconds(8), Milliseconds(1), Milliseconds(4), Milliseconds(2)};
  EXPECT_EQ(compute_median(times).count(), 3);
  EXPECT_DOUBLE_EQ(compute_relative_iqr(times), (5 - 1.75) / 3);
}

bool is_sampling_finished(size_t sample_count, double round_trip, double relative_iqr, double elapsed) {
  StoppingCriterion criterion({Milliseconds(250), Milliseconds(500), Milliseconds(1500)});
  criterion.add_elapsed_time(Milliseconds(elapsed));
  return criterion.is_finished({.method = "",
                                .round_trip = Milliseconds(round_trip),
                                .relative_iqr = relative_iqr,
                                .sample_count = sample_count});
}

TEST(StoppingCriterion, AStableMedianStopsAtTheMinimumTimeAndANoisyOneAtTheMaximum) {
  EXPECT_FALSE(is_sampling_finished(100, 1, 0.01, 499));
  EXPECT_TRUE(is_sampling_finished(100, 1, 0.01, 500));
  EXPECT_FALSE(is_sampling_finished(100, 1, 0.5, 1499));
  EXPECT_TRUE(is_sampling_finished(100, 1, 0.5, 1500));
}

TEST(StoppingCriterion, AQuickMethodGetsTenSamplesAndASlowOneThreeThatAgree) {
  EXPECT_FALSE(is_sampling_finished(0, 0, 0, 1e6));
  EXPECT_FALSE(is_sampling_finished(9, 1, 0, 2000));
  EXPECT_FALSE(is_sampling_finished(2, 300, 0, 600));
  EXPECT_TRUE(is_sampling_finished(3, 300, 0, 900));
  EXPECT_FALSE(is_sampling_finished(3, 300, 0.5, 900));
  EXPECT_TRUE(is_sampling_finished(1, 800, 0, 800));
}

}  // namespace
}  // namespace gpuworth
