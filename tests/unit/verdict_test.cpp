#include <gmock/gmock.h>

#include "core/operations/add/add.h"
#include "core/results/verdict_text.h"

namespace gpuworth {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

Result timed(const char* method, DeviceKind kind, double round_trip, double kernel) {
  return {.method = method,
          .device = {"id", "name", kind},
          .transfer = kind == DeviceKind::gpu ? Transfer::pageable : Transfer::none,
          .round_trip = Milliseconds(round_trip),
          .pageable_round_trip = Milliseconds(kind == DeviceKind::gpu ? round_trip : 0),
          .phases = {.kernel = Milliseconds(kernel)},
          .sample_count = 10};
}

VerdictText against_a_2_ms_cpu(const Result& other) {
  const ResultSet results{{},
                          {timed("cpu/loop", DeviceKind::cpu, 8, 8), timed("cpu/tuned", DeviceKind::cpu, 2, 2), other}};
  return format_verdict(decide_verdict(results));
}

TEST(Verdict, ComparesTheBestOfEachSide) {
  EXPECT_EQ(against_a_2_ms_cpu(timed("cuda/tuned", DeviceKind::gpu, 1, 0.03)).answer,
            "The GPU wins by 2.0×, and 97% of its time goes to moving the picture.");
  EXPECT_THAT(against_a_2_ms_cpu(timed("cuda/naive", DeviceKind::gpu, 6, 5)).answer,
              StartsWith("The GPU loses by 3.0×"));
}

TEST(Verdict, HasAShortHeadlineAndKeepsItsQualificationsApart) {
  Result pinned = timed("cuda/tuned", DeviceKind::gpu, 1, 0.1);
  pinned.transfer = Transfer::pinned;
  pinned.pageable_round_trip = Milliseconds(5);
  const VerdictText text = against_a_2_ms_cpu(pinned);
  EXPECT_EQ(text.headline, "The GPU wins by 2.0×.");
  EXPECT_THAT(text.qualifications, testing::AllOf(StartsWith("90%"), HasSubstr("cuda/tuned against cpu/tuned"),
                                                  HasSubstr("From pageable memory the GPU loses by 2.5×")));
}

TEST(Verdict, HasNoWinnerUnderFivePercentOrWithinTheNoise) {
  EXPECT_THAT(against_a_2_ms_cpu(timed("cuda/tuned", DeviceKind::gpu, 1.93, 1)).answer, StartsWith("Too close"));
  Result noisy = timed("cuda/tuned", DeviceKind::gpu, 1.7, 1);
  noisy.relative_iqr = 0.5;
  EXPECT_THAT(against_a_2_ms_cpu(noisy).answer, StartsWith("Too close"));
}

TEST(Verdict, NeverCreditsASoftwareDeviceOrAWrongAnswer) {
  EXPECT_THAT(against_a_2_ms_cpu(timed("gl/tuned", DeviceKind::cpu, 1, 1)).answer, StartsWith("No real GPU"));
  Result wrong = timed("cuda/tuned", DeviceKind::gpu, 1, 1);
  wrong.status = Status::wrong;
  EXPECT_THAT(against_a_2_ms_cpu(wrong).answer, testing::Not(HasSubstr("wins")));
}

TEST(Verdict, GivesThePageableResultBesideAPinnedOne) {
  Result pinned = timed("cuda/tuned", DeviceKind::gpu, 1, 0.1);
  pinned.transfer = Transfer::pipelined;
  pinned.pageable_round_trip = Milliseconds(5);
  EXPECT_THAT(against_a_2_ms_cpu(pinned).basis, HasSubstr("From pageable memory the GPU loses by 2.5×"));
  for (const auto& [staged_time, outcome] : {std::pair{1.25, "wins by 1.6×"}, {6.0, "loses by 2.5×"}}) {
    Result with_staged = pinned;
    with_staged.staged_round_trip = Milliseconds(staged_time);
    EXPECT_THAT(against_a_2_ms_cpu(with_staged).basis, HasSubstr(outcome));
  }

  // The method that is best from pinned memory need not be best from pageable.
  const ResultSet race{
      {}, {timed("cpu/tuned", DeviceKind::cpu, 2, 2), pinned, timed("opencl/tuned", DeviceKind::gpu, 3, 0.1)}};
  EXPECT_THAT(format_verdict(decide_verdict(race)).basis, HasSubstr("From pageable memory the GPU loses by 1.5×"));
}

TEST(Verdict, NamesTheCrossoverNearestToTheRequestedSize) {
  Sweep sweep;
  size_t element_count = 1;
  for (const double gpu_time : {4, 1, 1, 1, 4}) {
    ResultSet& point = sweep.points.emplace_back();
    point.problem.shape = {&add_operation, ElementType::f32, 1, element_count *= 10};
    point.results = {timed("cpu/tuned", DeviceKind::cpu, 2, 2), timed("cuda/tuned", DeviceKind::gpu, gpu_time, 1)};
  }
  for (const size_t index : {1, 4}) {
    sweep.requested_shape = sweep.points[index].problem.shape;
    const SweepVerdict verdict = decide_verdict(sweep).value_or(SweepVerdict{});
    EXPECT_EQ(verdict.nearest_crossover.value_or(Crossover{}).after, index);
  }
}

}  // namespace
}  // namespace gpuworth
