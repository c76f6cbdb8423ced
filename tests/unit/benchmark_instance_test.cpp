#include <gmock/gmock.h>

#include "core/measurement/first_call.h"
#include "core/operations/problem_shape.h"
#include "tests/support/scripted_backend.h"

namespace gpuworth {
namespace {

using testing::Contains;
using testing::Not;

class BenchmarkInstanceTest : public testing::Test {
 protected:
  StartedInstance start_instance(Transfer transfer, size_t element_count = 100) {
    inputs = generate_inputs({&operation, ElementType::f32, 1, element_count}, Fill::standard, 1);
    return start_benchmark(device, method, inputs, transfer, Seconds(1), {});
  }
  static void corrupt_output(std::span<std::byte> output) { output[3] ^= std::byte{0x40}; }

  PausedClock clock;
  DeviceScript script;
  ScriptedDevice device{script};
  OperationDescriptor operation = add_operation;
  MethodDescriptor method{&operation, "scripted/tuned"};
  Inputs inputs;
};

TEST_F(BenchmarkInstanceTest, SeveralOperationsShareOneUploadAndDownload) {
  script.upload_time = Milliseconds(30);
  script.download_time = Milliseconds(20);
  script.launch_time = Milliseconds(0.5);
  inputs = generate_inputs({&operation, ElementType::f32, 1, 100}, Fill::standard, 1);
  const SampleBatch batch = BenchmarkInstance(device, method, inputs, {.operation_count = 8}).collect_samples({});
  EXPECT_NEAR(batch.phases.at(0).kernel.count(), 8, 1e-3);
  EXPECT_NEAR(batch.round_trips.at(0).count(), 30 + 8 * 1.5 + 20, 1e-3);
}

TEST_F(BenchmarkInstanceTest, ASimulationIsWrongIfAStepIsWrongOrIgnoresThePreviousOne) {
  operation.state_links = {{.output_index = 0, .input_index = 0}};
  inputs = generate_inputs({&operation, ElementType::f32, 1, 100}, Fill::standard, 1);
  const auto verify = [&] {
    script.run_count = 0;
    return BenchmarkInstance(device, method, inputs, {.operation_count = 5}).run_first_call().samples.verification;
  };
  // The scripted device has the default `compute_repeatedly`, which does not follow the links.
  EXPECT_FALSE(verify().is_correct);
  script.after_run = [&](Transfer, bool, std::span<std::byte> output) {
    if (script.run_count == 5 + 3) corrupt_output(output);
  };
  EXPECT_THAT(verify().summary, testing::StartsWith("in step 3, "));
}

TEST_F(BenchmarkInstanceTest, TimesEachPhaseAndTakesTheKernelFromTheDevicesClock) {
  script.upload_time = Milliseconds(300);
  script.download_time = Milliseconds(200);
  script.launch_time = Milliseconds(0.5);
  const SampleBatch batch = start_instance(Transfer::pageable).instance->collect_samples({});
  ASSERT_EQ(batch.phases.size(), 1);
  EXPECT_NEAR(batch.phases[0].upload.count(), 300, 1e-3);
  EXPECT_NEAR(batch.phases[0].kernel.count(), 1, 1e-3);
  EXPECT_NEAR(batch.phases[0].download.count(), 200, 1e-3);
  EXPECT_NEAR(batch.round_trips.at(0).count(), 501.5, 1e-3);
}

TEST_F(BenchmarkInstanceTest, APipelinedRoundTripIsTimedOnItsOwnHoweverLongItIs) {
  script.upload_time = Milliseconds(300);
  const StartedInstance started = start_instance(Transfer::pipelined);
  size_t round_trip_count = 0;
  script.after_run = [&](Transfer, bool is_round_trip, auto) { round_trip_count += is_round_trip ? 1 : 0; };
  started.instance->collect_samples({});
  EXPECT_EQ(round_trip_count, 1);
}

TEST_F(BenchmarkInstanceTest, FlushesTheCachesBeforeEveryColdRunAndNoWarmOne) {
  const StartedInstance started = start_instance(Transfer::pageable);
  started.instance->collect_samples({});
  EXPECT_EQ(script.cache_flush_count, 0);
  script.run_count = 0;
  started.instance->collect_samples({.flushes_caches = true});
  EXPECT_EQ(script.run_count, 2);
  EXPECT_EQ(script.cache_flush_count, 2);
}

TEST_F(BenchmarkInstanceTest, TheFirstCallIncludesPreparationWhicheverModeIsSelected) {
  script.transfer_modes = {Transfer::pageable, Transfer::pinned};
  script.preparation_time = Milliseconds(70);
  script.upload_time = Milliseconds(2);
  EXPECT_NEAR(start_instance(Transfer::automatic).first_call.duration.count(), 73, 1e-3);
}

TEST_F(BenchmarkInstanceTest, OnlyTheFirstRoundTripAndKernelRunOfABuiltInKernelAreExemptFromTheTimeoutForJit) {
  inputs = generate_inputs({&operation, ElementType::f32, 1, 100}, Fill::standard, 1);
  const auto list_run_stages = [&] {
    Stage stage = Stage::idle;
    std::vector<Stage> run_stages;
    script.after_run = [&](auto...) { run_stages.push_back(stage); };
    BenchmarkInstance instance(device, method, inputs, {}, [&](Stage reported) { stage = reported; });
    instance.run_first_call();
    instance.run_first_call();
    instance.time_kernel_unverified();
    instance.time_kernel_unverified();
    return run_stages;
  };
  EXPECT_THAT(list_run_stages(), std::vector(4, Stage::running));
  script.compiles_at_first_launch = true;
  EXPECT_THAT(list_run_stages(),
              testing::ElementsAre(Stage::preparing, Stage::running, Stage::preparing, Stage::running));
  method.user_source = "";
  EXPECT_THAT(list_run_stages(), std::vector(4, Stage::running));
}

TEST_F(BenchmarkInstanceTest, AWrongResultInEitherPassIsReported) {
  for (const bool corrupts_round_trips : {false, true}) {
    script.after_run = nullptr;
    const StartedInstance started = start_instance(Transfer::pageable);
    script.after_run = [&](Transfer, bool is_round_trip, std::span<std::byte> output) {
      if (is_round_trip == corrupts_round_trips) corrupt_output(output);
    };
    EXPECT_FALSE(started.instance->collect_samples({}).verification.is_correct) << corrupts_round_trips;
  }
}

TEST_F(BenchmarkInstanceTest, ACachedVerificationNeverCoversAnotherOutput) {
  operation.count_terms_per_output = [](const Shape&) { return size_t{2}; };
  const StartedInstance started = start_instance(Transfer::pageable);
  ASSERT_TRUE(started.first_call.samples.verification.is_correct);
  script.after_run = [](Transfer, bool, std::span<std::byte> output) { corrupt_output(output); };
  EXPECT_FALSE(started.instance->collect_samples({}).verification.is_correct);
}

TEST_F(BenchmarkInstanceTest, AStrayWriteOfThePoisonValueIsFoundWithinTwoRuns) {
  for (const std::byte value : {std::byte{0xFE}, std::byte{0xFF}}) {
    script.after_run = nullptr;
    const StartedInstance started = start_instance(Transfer::pageable);
    script.after_run = [&](Transfer, bool, std::span<std::byte> output) { *(output.data() + output.size()) = value; };
    EXPECT_FALSE(started.instance->collect_samples({}).verification.is_correct);
  }
}

TEST_F(BenchmarkInstanceTest, AutoReportsAModeThatGivesAWrongResult) {
  script.transfer_modes = {Transfer::pageable, Transfer::pinned, Transfer::mapped};
  script.upload_time = Milliseconds(2);
  script.after_run = [](Transfer transfer, bool, std::span<std::byte> output) {
    if (transfer == Transfer::pinned) corrupt_output(output);
  };
  const FirstCallResult first_call = start_instance(Transfer::automatic).first_call;
  EXPECT_EQ(first_call.transfer, Transfer::pinned);
  EXPECT_FALSE(first_call.samples.verification.is_correct);
}

TEST_F(BenchmarkInstanceTest, StagedIsTimedBesideAnyModeThatNeedsPinnedMemory) {
  script.transfer_modes = {Transfer::pageable, Transfer::staged, Transfer::pinned};
  script.upload_time = Milliseconds(1);
  script.get_kernel_time = [](Transfer transfer) {
    return Milliseconds(transfer == Transfer::pageable ? 8 : transfer == Transfer::staged ? 2 : 1);
  };
  for (const Transfer requested : {Transfer::automatic, Transfer::pinned}) {
    const FirstCallResult first_call = start_instance(requested).first_call;
    EXPECT_EQ(first_call.transfer, Transfer::pinned);
    EXPECT_NEAR(first_call.pageable_round_trip.value_or(Milliseconds{}).count(), 9, 1e-3);
    EXPECT_NEAR(first_call.staged_round_trip.value_or(Milliseconds{}).count(), 3, 1e-3);
  }
}

TEST_F(BenchmarkInstanceTest, AMethodNeverRunsOnAnElementTypeThatItLacks) {
  method.element_types = {ElementType::u32};
  EXPECT_THROW(start_instance(Transfer::pageable), MethodError);
  EXPECT_EQ(script.run_count, 0);
}

TEST_F(BenchmarkInstanceTest, AutoSkipsMappedMemoryForALargeProblemThatRereadsItsInputs) {
  script.transfer_modes = {Transfer::pageable, Transfer::mapped};
  script.upload_time = Milliseconds(30);
  start_instance(Transfer::automatic, 100'000);
  EXPECT_THAT(script.prepared_modes, Contains(Transfer::mapped));

  script.prepared_modes.clear();
  operation.count_terms_per_output = [](const Shape&) { return size_t{17}; };
  start_instance(Transfer::automatic, 100'000);
  EXPECT_THAT(script.prepared_modes, Not(Contains(Transfer::mapped)));
}

}  // namespace
}  // namespace gpuworth
