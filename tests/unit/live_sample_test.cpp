#include <gmock/gmock.h>

#include <random>
#include <set>

#include "app/session/display_rate_meter.h"
#include "core/measurement/benchmark_instance.h"
#include "core/operations/problem_shape.h"
#include "tests/support/scripted_backend.h"
#include "tests/support/test_registry.h"

namespace gpuworth {
namespace {

std::vector<std::byte> copy_output(const BenchmarkInstance& instance) {
  return {instance.get_output().begin(), instance.get_output().end()};
}

class LiveSampleTest : public testing::Test {
 protected:
  BenchmarkInstance make_host_instance(const Inputs& inputs) {
    const MethodDescriptor& method = *get_test_registry().find_method(*inputs.shape.operation, "cpu/tuned");
    return {*host, method, inputs, {Transfer::none}};
  }
  LiveSample collect_sample(BenchmarkInstance& instance, const Inputs& inputs, double seconds) {
    return instance.collect_live_sample(inputs, {Seconds(seconds), {64, 36}}, buffer.get_pixels());
  }

  std::unique_ptr<Device> host = get_test_registry().get_host_backend().open_device(0, {});
  SharedPixels buffer;
};

TEST_F(LiveSampleTest, EachOutputDiffersFromThePreviousAndTheInputsAreRestoredAfterwards) {
  for (const Shape shape : {Shape{&flip_operation, ElementType::rgb8, 45, 81},
                            {&flip_operation, ElementType::rgba8, 300, 1},
                            {&add_operation, ElementType::f32, 1, 1001},
                            {&add_operation, ElementType::u32, 33, 600, 1, 3},
                            {&matmul_operation, ElementType::f32, 17, 33, 9, 2},
                            {&matmul_operation, ElementType::u32, 31, 20, 47}}) {
    for (const bool is_generated : {true, false}) {
      SCOPED_TRACE(format_problem_title(shape) + (is_generated ? ", generated" : ", as from files"));
      Inputs inputs = generate_inputs(shape, Fill::exact, 1);
      if (!is_generated) inputs.seed.reset();
      BenchmarkInstance instance = make_host_instance(inputs);
      instance.run_first_call();
      const std::vector<std::byte> original = copy_output(instance);
      std::vector<std::byte> previous = original;
      // The last two are a whole cycle of the pan apart.
      for (const double seconds : {0.0, 0.016, 0.033, 7.0, 14.0}) {
        const LiveSample sample = collect_sample(instance, inputs, seconds);
        EXPECT_TRUE(sample.batch.verification.is_correct) << sample.batch.verification.summary;
        EXPECT_EQ(sample.images.size(), 1 + inputs.sources.size());
        EXPECT_TRUE(std::exchange(previous, copy_output(instance)) != previous) << seconds;
      }
      instance.restore_inputs(inputs);
      instance.collect_samples({});
      EXPECT_TRUE(copy_output(instance) == original);
    }
  }
}

TEST_F(LiveSampleTest, GeneratedMatricesAndTheirProductVarySmoothly) {
  const Inputs inputs = generate_inputs({&matmul_operation, ElementType::f32, 128, 128, 64}, Fill::standard, 1);
  BenchmarkInstance instance = make_host_instance(inputs);
  collect_sample(instance, inputs, 1);
  const float* product = data_as<float>(instance.get_output());
  double energy = 0;
  double neighbour_energy = 0;
  for (size_t index = 1; index < inputs.shape.get_element_count(); ++index) {
    energy += product[index] * product[index];
    neighbour_energy += product[index] * product[index - 1];
  }
  EXPECT_GT(neighbour_energy / energy, 0.7) << "the autocorrelation of noise is 0";
}

TEST_F(LiveSampleTest, OutputsBecomeInputsWhereTheOperationLinksThem) {
  OperationDescriptor accumulate = add_operation;
  accumulate.state_links = {{.output_index = 0, .input_index = 0}};
  const Inputs inputs = generate_inputs({&accumulate, ElementType::f32, 1, 1}, Fill::standard, 1);
  DeviceScript script;
  ScriptedDevice device(script);
  const PausedClock clock;
  BenchmarkInstance instance(device, {&accumulate, "scripted/tuned"}, inputs, {});
  std::array<float, 2> terms{};
  for (size_t index = 0; index < 2; ++index)
    inputs.sources[index].read(0, std::as_writable_bytes(std::span(&terms[index], 1)));
  for (int step = 0; step < 3; ++step) {
    collect_sample(instance, inputs, step);
    EXPECT_EQ(*data_as<float>(instance.get_output()), terms[0] += terms[1]);
  }
}

TEST_F(LiveSampleTest, AnOperationsOwnAnimationAndDrawingAreUsedAndNotTimed) {
  OperationDescriptor operation = add_operation;
  operation.animate_inputs = [](const Shape&, const Operands& operands, Seconds time) {
    PausedClock::advance(Seconds(1));
    for (const auto& input : operands.inputs) *data_as<float>(input) = static_cast<float>(time.count());
  };
  operation.draw_output = [](const Shape&, const Operands& operands, ImageSize, std::span<uint32_t> pixels) {
    PausedClock::advance(Seconds(1));
    std::ranges::fill(pixels, static_cast<uint32_t>(*data_as<float>(operands.outputs[0])));
  };
  const Inputs inputs = generate_inputs({&operation, ElementType::f32, 1, 1}, Fill::standard, 1);
  DeviceScript script;
  ScriptedDevice device(script);
  const PausedClock clock;
  BenchmarkInstance instance(device, {&operation, "scripted/tuned"}, inputs, {});
  for (const int seconds : {3, 4, 5}) {
    const LiveSample sample = collect_sample(instance, inputs, seconds);
    EXPECT_NEAR(sample.batch.round_trips.at(0).count(), 1, 0.01);
    EXPECT_EQ(sample.images.at(0).size, (ImageSize{64, 36}));
    EXPECT_THAT(buffer.get_pixels().first(64 * 36), testing::Each(2 * seconds));
  }
}

TEST_F(LiveSampleTest, AStaleOutputIsWrongAndIsNotDrawn) {
  const Inputs inputs = generate_inputs({&add_operation, ElementType::f32, 8, 8}, Fill::standard, 1);
  std::vector<std::byte> first_output;
  DeviceScript script{.after_run = [&](Transfer, bool, std::span<std::byte> output) {
    if (first_output.empty()) first_output.assign(output.begin(), output.end());
    std::ranges::copy(first_output, output.begin());
  }};
  ScriptedDevice device(script);
  const PausedClock clock;
  BenchmarkInstance instance(device, {&add_operation, "scripted/tuned"}, inputs, {});
  EXPECT_TRUE(collect_sample(instance, inputs, 0).batch.verification.is_correct);
  const LiveSample stale = collect_sample(instance, inputs, 0.016);
  EXPECT_FALSE(stale.batch.verification.is_correct);
  EXPECT_THAT(stale.images, testing::IsEmpty());
}

TEST_F(LiveSampleTest, VerificationByProjectionFindsAnySingleWrongElement) {
  std::mt19937 random(1);
  for (const ElementType type : {ElementType::f32, ElementType::u32}) {
    const Shape shape{&matmul_operation, type, 144, 136, 120};
    const auto run =
        host->prepare(*get_test_registry().find_method(matmul_operation, "cpu/tuned"), shape, {Transfer::none});
    const Operands& operands = run->get_host_operands();
    InputAnimator(generate_inputs(shape, Fill::standard, 1), operands).advance_to(Seconds(2));
    run->compute();
    const auto verify = [&] { return matmul_operation.verify_animated(shape, operands, Subnormals::kept); };
    ASSERT_TRUE(verify().is_correct);
    EXPECT_THAT(verify().summary, testing::HasSubstr("projection"));
    for (int trial = 0; trial < 12; ++trial) {
      const size_t index = random() % shape.get_element_count();
      with_number_type(type, [&]<class T>(T) {
        T& element = data_as<T>(operands.outputs[0])[index];
        const T correct = std::exchange(element, element + static_cast<T>(type == ElementType::f32 ? 0.01 : 1));
        EXPECT_EQ(verify().mismatch_index, index);
        element = correct;
      });
    }
  }
}

TEST(ArrayImage, AnImageIsCopiedOrAveragedAndNeverExceedsItsBuffer) {
  std::mt19937 random(1);
  for (const ElementType type : {ElementType::rgb8, ElementType::rgba8}) {
    const ArrayDescriptor array{"", type, {1, 72, 129}};
    std::vector<uint8_t> source(array.get_byte_count());
    std::ranges::generate(source, [&] { return static_cast<uint8_t>(random()); });
    for (const size_t factor : {1, 2}) {
      const ImageSize size{129 / factor, 72 / factor};
      std::vector<uint32_t> pixels(size.get_pixel_count());
      ASSERT_EQ(draw_array(array, std::as_bytes(std::span(source)), size, pixels).size, size);
      double max_error = 0;
      for (size_t index = 0; index < 4 * pixels.size(); ++index) {
        const size_t channel = index % 4;
        double sum = 0;
        for (size_t tap = 0; tap < factor * factor; ++tap) {
          const size_t y = index / 4 / size.width * factor + tap / factor;
          const size_t x = index / 4 % size.width * factor + tap % factor;
          sum += channel < size_of(type) ? source[(y * 129 + x) * size_of(type) + channel] : 255;
        }
        const double actual = std::to_integer<int>(std::as_bytes(std::span(pixels))[index]);
        max_error = std::max(max_error, std::abs(actual - sum / static_cast<double>(factor * factor)));
      }
      EXPECT_LE(max_error, factor == 1 ? 0 : 0.5);
    }
  }
  for (int trial = 0; trial < 300; ++trial) {
    const ArrayDescriptor array{"", static_cast<ElementType>(trial % 4), {1, 1 + random() % 40, 1 + random() % 40}};
    const ImageSize display_size{1 + random() % 30, 1 + random() % 30};
    std::vector<uint32_t> pixels(display_size.get_pixel_count());
    const ImageSize size = draw_array(array, std::vector<std::byte>(array.get_byte_count()), display_size, pixels).size;
    EXPECT_THAT(size.get_pixel_count(), testing::AllOf(testing::Gt(0), testing::Le(pixels.size())));
  }
}

TEST(ArrayImage, AHeatMapIsBlueBelowZeroAmberAboveAndWhiteWhereNotFinite) {
  const std::array values{-2.0F, 2.0F, NAN, -INFINITY};
  std::array<uint32_t, 4> pixels{};
  draw_array({"", ElementType::f32, {1, 2, 2}}, std::as_bytes(std::span(values)), {2, 2}, pixels);
  EXPECT_THAT(pixels, testing::ElementsAre(0xFFFFDC9B, 0xFF7AD2FF, 0xFFFFFFFF, 0xFFFFFFFF));
}

TEST(LiveFramePool, ReusesOnlyTheBuffersThatNoFrameRefersTo) {
  LiveFramePool pool;
  const LiveFrame held = pool.acquire_frame({}, {});
  std::set<uint64_t> other_buffers;
  for (int count = 0; count < 5; ++count) other_buffers.insert(pool.acquire_frame({}, {}).buffer->get_key().serial);
  EXPECT_THAT(other_buffers, testing::ElementsAre(testing::Ne(held.buffer->get_key().serial)));
}

TEST(DisplayRateMeter, CountsEachResultThatWasDrawnOnce) {
  for (const auto& [results_per_second, expected_rate] : {std::pair{0.5, 0.5}, {20.0, 20.0}, {500.0, 60.0}}) {
    DisplayRateMeter meter;
    LiveFrame frame{.row = {"cpu/loop"}, .shape = {}, .images = {}, .buffer = {}};
    for (int index = 0; index <= 600; ++index) {
      frame.serial = static_cast<uint64_t>(index * results_per_second / 60);
      meter.add_frame(&frame, Seconds(index / 60.0));
    }
    EXPECT_NEAR(meter.get_recent_rate().value_or(0), expected_rate, 1e-6);
    EXPECT_EQ(meter.get_result_count(), 10 * expected_rate);
    frame.row = {"cpu/tuned"};
    meter.add_frame(&frame, Seconds(11));
    EXPECT_EQ(meter.get_recent_rate(), std::nullopt);
  }
}

}  // namespace
}  // namespace gpuworth
