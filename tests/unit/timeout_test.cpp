#include <gtest/gtest.h>

#include "core/operations/add/add.h"
#include "core/runner/measurement_options.h"
#include "core/worker/worker_pool.h"

namespace gpuworth {
namespace {

TEST(Timeout, AnExplicitValueAppliesToEveryMethodEvenIfItEqualsADefault) {
  for (const double seconds : {2.0, 10.0, 3599.0, 3600.0}) {
    for (const Timeouts defaults : {Timeouts{}, selected_method_timeouts}) {
      for (const MethodRole role : {MethodRole::baseline, MethodRole::user}) {
        for (const DeviceKind kind : {DeviceKind::cpu, DeviceKind::gpu})
          EXPECT_EQ(defaults.apply_override(Seconds(seconds)).get_run_timeout(role, kind).count(), seconds);
      }
    }
  }
}

TEST(Timeout, TheLongDefaultExcludesUserKernelsAndGpus) {
  const Timeouts timeouts = selected_method_timeouts.apply_override(std::nullopt);
  EXPECT_EQ(timeouts.get_run_timeout(MethodRole::baseline, DeviceKind::cpu).count(), 3600);
  EXPECT_EQ(timeouts.get_run_timeout(MethodRole::user, DeviceKind::cpu).count(), 10);
  EXPECT_EQ(timeouts.get_run_timeout(MethodRole::user, DeviceKind::gpu).count(), 2);
}

TEST(Timeout, CompilingAUserKernelGetsAMinuteOrTheRunTimeout) {
  const auto get_preparation_seconds = [](const Request& request, double run_seconds) {
    return Seconds(get_stage_timeout(request, Stage::preparing, Seconds(run_seconds))).count();
  };
  FirstCallRequest first_call;
  first_call.instance.inputs.problem.operation = &add_operation;
  EXPECT_EQ(get_preparation_seconds(first_call, 10), 600);
  first_call.instance.user_kernel = UserKernel();
  EXPECT_EQ(get_preparation_seconds(first_call, 10), 60);
  EXPECT_EQ(get_preparation_seconds(first_call, 300), 300);
  EXPECT_EQ(get_preparation_seconds(CollectSamplesRequest{first_call.instance, {}}, 10), 60);
  EXPECT_EQ(get_preparation_seconds(CompileKernelRequest(), 0), 60);
}

}  // namespace
}  // namespace gpuworth
