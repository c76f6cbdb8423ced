#include "core/runner/benchmark_runner.h"

#include <gmock/gmock.h>

#include "core/runner/scheduler.h"
#include "tests/support/scripted_backend.h"
#include "tests/support/simulated_backend.h"

namespace gpuworth {
namespace {

class BenchmarkRunnerTest : public testing::Test {
 protected:
  BenchmarkRunnerTest() {
    registry.add_operation(add_operation);
    registry.add_backend(describe_simulated_backend("cpu", {}, true));
    registry.add_backend(describe_scripted_backend(script));
  }
  void set_kernel_time(double time) {
    script.get_kernel_time = [time](Transfer) { return Milliseconds(time); };
  }

  PausedClock clock;
  DeviceScript script;
  BackendRegistry registry;
  BenchmarkClient client{registry, {}, true};
  Problem problem{.operation = &add_operation, .size = ProblemSize{100}};
  std::vector<MethodConfig> configs{{"scripted/naive", Transfer::pageable}, {"scripted/tuned", Transfer::pageable}};
};

TEST_F(BenchmarkRunnerTest, AHundredUserKernelsHaveAtMostFourWorkersAtOnce) {
  // Each in-process worker's device holds a copy of `token`.
  const auto token = std::make_shared<int>();
  long max_worker_count = 0;
  BackendDescriptor backend = describe_scripted_backend(script);
  backend.name = "counted";
  backend.open_device = [&](size_t, const DeviceOptions&) {
    max_worker_count = std::max(max_worker_count, token.use_count());
    auto device = std::make_unique<ScriptedDevice>(script);
    device->lifetime_token = token;
    return device;
  };
  registry.add_backend(backend);
  script.after_run = [&](Transfer, bool, std::span<std::byte> output) {
    if (script.open_count % 3 == 0) output[0] ^= std::byte{1};
  };
  OperationDescriptor operation = add_operation;
  operation.name = "add-without-edge-cases";
  operation.get_edge_cases = nullptr;
  problem.operation = &operation;
  configs.clear();
  for (int index = 0; index < 100; ++index) {
    configs.push_back({fmt::format("user/{}", index), Transfer::pageable});
    client.set_user_kernel({configs.back().method, "", "counted", &operation, ""});
  }
  set_kernel_time(20);
  const ResultSet result_set = measure_methods(client, problem, configs, {.measures_peak_rates = false}, {});
  EXPECT_EQ(result_set.results.size(), 100);
  EXPECT_EQ(script.open_count, 100);
  EXPECT_EQ(max_worker_count, 4);
  EXPECT_EQ(token.use_count(), 1);
}

TEST_F(BenchmarkRunnerTest, ReportsTheMedianOfTheLatestSamples) {
  client.describe_problem(problem);
  BenchmarkRunner runner(problem, configs[0], {}, 3);
  runner.run_first_call(client);
  for (const double time : {50, 60, 9, 2, 4}) {
    set_kernel_time(time);
    runner.collect_samples(client, {});
  }
  EXPECT_EQ(runner.get_result().sample_count, 3);
  EXPECT_NEAR(runner.get_result().round_trip.count(), 4, 1e-3);
}

TEST_F(BenchmarkRunnerTest, InterleavesTheMethodsAndDiscardsTheirWarmUpSamples) {
  std::vector<std::string> sampled_methods;
  const ResultSet result_set =
      measure_methods(client, problem, configs, {.measures_peak_rates = false}, [&](const Progress& next) {
        set_kernel_time(next.is_sampling ? 5 : 7);
        if (next.is_sampling) sampled_methods.push_back(next.method);
      });
  sampled_methods.resize(3);
  EXPECT_THAT(sampled_methods, testing::ElementsAre("scripted/naive", "scripted/tuned", "scripted/naive"));
  for (const Result& result : result_set.results) EXPECT_NEAR(std::ranges::max(result.timeline).count(), 5, 1e-3);
}

TEST_F(BenchmarkRunnerTest, OnlyTheSelectedMethodGetsTheLongerTimeout) {
  // Large enough for its runtime to be estimated first.
  OperationDescriptor costly_add = add_operation;
  costly_add.name = "costly";
  costly_add.count_flops = [](const Shape& shape) { return 1e7 * static_cast<double>(shape.get_element_count()); };
  registry.add_operation(costly_add);
  for (const MethodConfig& config : configs) registry.add_method("scripted", {&costly_add, config.method});
  problem.operation = &costly_add;
  set_kernel_time(50);
  const MeasurementOptions options{.timeouts = {.gpu = Seconds(0.01)},
                                   .selected_method = "scripted/tuned",
                                   .selected_timeouts = {.gpu = Seconds(60)}};
  const ResultSet result_set = measure_methods(client, problem, configs, options, {});
  EXPECT_EQ(result_set.results.at(0).status, Status::timeout);
  EXPECT_EQ(result_set.results.at(1).status, Status::ok);
}

TEST_F(BenchmarkRunnerTest, AutoSelectsTheGpusTunedMethodByItsRole) {
  EXPECT_EQ(client.select_auto_method(add_operation).config.method, "scripted/tuned");
}

TEST(BenchmarkClient, PrefersARealGpuAndProbesAgainWhenTheSettingsChange) {
  BackendDescriptor backend = describe_simulated_backend("api", {}, false);
  backend.find_devices = [](const DeviceOptions& options) {
    return std::vector{DeviceInfo{"api:0", "software"},
                       DeviceInfo{"api:1", options.gl_api == GlApi::core ? "core" : "es", DeviceKind::gpu}};
  };
  BackendRegistry registry;
  registry.add_backend(backend);
  BenchmarkClient client(registry, {}, true);
  EXPECT_EQ(client.get_device("api/tuned").name, "core");
  client.set_device_settings({.options = {.gl_api = GlApi::es}});
  EXPECT_EQ(client.get_device("api/tuned").name, "es");
  client.set_device_settings({.device_ids = {"api:0"}});
  EXPECT_EQ(client.get_device("api/tuned").name, "software");
}

TEST(BenchmarkClient, AutoNeverSelectsASoftwareDevice) {
  BackendRegistry registry;
  registry.add_backend(describe_simulated_backend("cpu", {}, true));
  registry.add_backend(describe_simulated_backend("software", {DeviceKind::cpu}, false));
  EXPECT_EQ(BenchmarkClient(registry, {}, true).select_auto_method(add_operation).config.method, "cpu/tuned");
}

}  // namespace
}  // namespace gpuworth
