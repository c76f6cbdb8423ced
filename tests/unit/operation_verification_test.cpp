// The verifiers of transpose, sum, histogram, blur, mandelbrot and nbody: honest results pass, and wrong ones fail.

#include <gmock/gmock.h>

#include <cmath>
#include <numeric>

#include "core/operations/nbody/nbody.h"
#include "core/operations/problem_shape.h"
#include "tests/support/test_registry.h"

namespace gpuworth {
namespace {

/// A generated problem and the output of its `cpu/loop`.
class SolvedProblem {
 public:
  SolvedProblem(std::string_view name, const ProblemSize& size, std::optional<ElementType> type = {})
      : shape(make_shape(parse_operation(get_test_registry().get_operations(), "name", name), size)) {
    shape.type = type.value_or(shape.type);
    const BackendDescriptor& host = get_test_registry().get_host_backend();
    device_ = host.open_device(0, {});
    run_ = device_->prepare(*std::ranges::find(host.methods, shape.operation, &MethodDescriptor::operation), shape, {});
    generate_inputs(shape, Fill::standard, 1).sources[0].read(0, get_operands().inputs[0]);
    solve();
  }

  void solve() { run_->compute(); }
  [[nodiscard]] const Operands& get_operands() const { return run_->get_host_operands(); }
  [[nodiscard]] VerificationResult verify() const {
    return shape.operation->verify(shape, get_operands(), Subnormals::kept);
  }
  template <class T>
  [[nodiscard]] std::span<T> get_input() const {
    return {data_as<T>(get_operands().inputs[0]), get_operands().inputs[0].size() / sizeof(T)};
  }
  template <class T>
  [[nodiscard]] std::span<T> get_output() const {
    return {data_as<T>(get_operands().outputs[0]), get_operands().outputs[0].size() / sizeof(T)};
  }

  Shape shape;

 private:
  std::unique_ptr<Device> device_;
  std::unique_ptr<Run> run_;
};

TEST(ExactVerification, OneWrongBitIsFoundAndLocated) {
  for (const std::string_view name : {"transpose", "histogram", "blur", "mandelbrot"}) {
    const SolvedProblem problem(name, {67, 45});
    EXPECT_TRUE(problem.verify().is_correct) << name;
    const ArrayDescriptor array = describe_arrays(problem.shape).outputs[0];
    const std::span output = problem.get_output<uint8_t>();
    for (const size_t byte_index : {size_t{0}, output.size() / 3, output.size() - 1}) {
      output[byte_index] ^= 1;
      const size_t index = byte_index / size_of(array.type);
      const VerificationResult result = problem.verify();
      EXPECT_FALSE(result.is_correct) << name;
      EXPECT_EQ(result.mismatch_index, index) << name;
      std::vector<size_t> columns;
      problem.shape.operation->find_mismatches(problem.shape, problem.get_operands(), Subnormals::kept,
                                               index / array.extent.columns,
                                               [&](size_t column) { columns.push_back(column); });
      EXPECT_THAT(columns, testing::ElementsAre(index % array.extent.columns)) << name;
      output[byte_index] ^= 1;
    }
  }
}

TEST(SumVerification, HonestOrdersPassOnAnyData) {
  const SolvedProblem problem("sum", {100'003});
  const std::span terms = problem.get_input<float>();
  const std::vector random(terms.begin(), terms.end());
  const std::array<float (*)(float), 4> transforms{[](float x) { return x; }, [](float x) { return x + 1000; },
                                                   [](float) { return 0.1F; },
                                                   [](float x) { return std::exp(20 * x); }};
  for (const auto transform : transforms) {
    std::ranges::transform(random, terms.begin(), transform);
    for (const size_t lane_count : {1, 8, 1024}) {
      std::vector<float> lanes(lane_count);
      for (size_t index = 0; index < terms.size(); ++index) lanes[index % lane_count] += terms[index];
      problem.get_output<float>()[0] = std::accumulate(lanes.begin(), lanes.end(), 0.0F);
      EXPECT_TRUE(problem.verify().is_correct) << lane_count << " lanes: " << problem.verify().summary;
    }
  }
}

TEST(SumVerification, AMissingTermOrANanFails) {
  const SolvedProblem floats("sum", {20'003});
  const float sum = floats.get_output<float>()[0];
  for (const float wrong : {sum - 0.25F, NAN, INFINITY}) {
    floats.get_output<float>()[0] = wrong;
    EXPECT_FALSE(floats.verify().is_correct) << wrong;
  }
  const SolvedProblem integers("sum", {20'003}, ElementType::u32);
  EXPECT_TRUE(integers.verify().is_correct);
  ++integers.get_output<uint32_t>()[0];
  EXPECT_FALSE(integers.verify().is_correct);
}

TEST(NbodyVerification, AnyWrongColumnFails) {
  const SolvedProblem problem("nbody", {301});
  EXPECT_TRUE(problem.verify().is_correct);
  for (float& value : problem.get_output<float>().subspan(3 * NbodyState::column_count, NbodyState::column_count)) {
    const float original = value;
    for (const float wrong : {original + 1e-5F, NAN}) {
      value = wrong;
      EXPECT_FALSE(problem.verify().is_correct);
    }
    // Body 3 is not among those that the Live view recomputes.
    value = original + 1;
    EXPECT_FALSE(nbody_operation.verify_animated(problem.shape, problem.get_operands(), Subnormals::kept).is_correct);
    value = original;
  }
}

TEST(NbodyVerification, OneIgnoredBodyFails) {
  SolvedProblem problem("nbody", {4096});
  float& mass = problem.get_input<NbodyState>().back().mass;
  const float original = std::exchange(mass, 0);
  problem.solve();
  mass = problem.get_output<NbodyState>().back().mass = original;
  EXPECT_FALSE(problem.verify().is_correct);
}

TEST(NbodyVerification, CorrelatedRoundingPasses) {
  SolvedProblem problem("nbody", {2000});
  std::ranges::fill(problem.get_input<NbodyState>(), NbodyState{{1, 1, 1}, {}, 0.1F});
  problem.get_input<NbodyState>().front().position = {};
  problem.solve();
  EXPECT_TRUE(problem.verify().is_correct) << problem.verify().summary;
}

TEST(MandelbrotCost, TheFlopEstimateIsWithinTwoPercent) {
  const SolvedProblem problem("mandelbrot", {320, 180});
  const std::span counts = problem.get_output<uint32_t>();
  EXPECT_NEAR(count_flops(problem.shape) / (8 * std::accumulate(counts.begin(), counts.end(), 0.0)), 1, 0.02);
}

}  // namespace
}  // namespace gpuworth
