#include "core/operations/sum/sum.h"

#include <fmt/core.h>

#include <cfloat>
#include <cmath>
#include <numeric>

#include "core/base/parallel.h"
#include "core/operations/common.h"
#include "core/operations/matmul/summation_error.h"
#include "core/operations/size_conversions.h"
#include "core/operations/sum/sum_drawing.h"

namespace gpuworth {
namespace {

/// Float64 sums over the terms.
struct SumReference {
  double positive = 0;
  double negative = 0;
  double squares = 0;
};

SumReference compute_sum_reference(std::span<const float> terms) {
  constexpr size_t terms_per_task = 1 << 16;
  std::vector<SumReference> parts(divide_up(terms.size(), terms_per_task));
  parallel_ranges(terms.size(), terms_per_task, [&](size_t begin, size_t end) {
    SumReference part;
    for (const double term : terms.subspan(begin, end - begin)) {
      // A NaN goes into both sums.
      part.positive += term < 0 ? 0 : term;
      part.negative += term > 0 ? 0 : term;
      part.squares += term * term;
    }
    parts[begin / terms_per_task] = part;
  });
  return std::accumulate(parts.begin(), parts.end(), SumReference{}, [](SumReference a, SumReference b) {
    return SumReference{a.positive + b.positive, a.negative + b.negative, a.squares + b.squares};
  });
}

/// Whether some order of FP32 summation gives `actual`, which is infinite or NaN.
bool can_sum_overflow_to(const SumReference& reference, float actual) {
  if (std::isnan(reference.positive)) return std::isnan(actual);
  const bool reaches_positive = reference.positive >= FLT_MAX;
  const bool reaches_negative = reference.negative <= -FLT_MAX;
  if (std::isnan(actual)) return reaches_positive && reaches_negative;
  return actual > 0 ? reaches_positive && std::isfinite(reference.negative)
                    : reaches_negative && std::isfinite(reference.positive);
}

VerificationResult verify_f32_sum(const Shape& shape, const Operands& operands, Subnormals subnormals) {
  const std::span<const float> terms(data_as<float>(operands.inputs[0]), shape.get_element_count());
  const float actual = *data_as<float>(operands.outputs[0]);
  const SumReference reference = compute_sum_reference(terms);
  const double expected = reference.positive + reference.negative;
  if (!std::isfinite(actual) && can_sum_overflow_to(reference, actual))
    return {true, 0, "the sum is not finite in FP32, as expected"};
  if (!std::isfinite(actual) || !std::isfinite(expected)) return report_mismatch(shape, 0, expected, actual);

  // A pairwise sum rounds once on each level of its tree. Larger errors need an order that explains them.
  const auto term_count = static_cast<double>(terms.size());
  const double tolerance = FLT_EPSILON * std::log2(term_count) * (std::abs(expected) + std::sqrt(reference.squares)) +
                           (subnormals == Subnormals::may_flush ? 2 * term_count * FLT_MIN : 0);
  const double error = std::abs(actual - expected);
  constexpr float one = 1;
  if (error > tolerance && !SummationErrorModel().can_explain({terms.data(), &one, 0, terms.size()}, error - tolerance))
    return report_mismatch(shape, 0, expected, actual);
  const double relative_error = expected != 0 ? error / std::abs(expected) : 0;
  return {true, relative_error, fmt::format("error {:.1e} against float64", relative_error)};
}

VerificationResult verify_sum(const Shape& shape, const Operands& operands, Subnormals subnormals) {
  if (shape.type == ElementType::f32) return verify_f32_sum(shape, operands, subnormals);
  const auto* terms = data_as<uint32_t>(operands.inputs[0]);
  const uint32_t expected = std::accumulate(terms, terms + shape.get_element_count(), 0U);
  const uint32_t actual = *data_as<uint32_t>(operands.outputs[0]);
  return actual == expected ? report_all_correct(1, "sum") : report_mismatch(shape, 0, expected, actual);
}

std::vector<EdgeCase> get_sum_edge_cases(const Shape& requested) {
  const ElementType type = requested.type;
  const OperationDescriptor* sum = &sum_operation;
  return {{{sum, type, 1, 1000}}, {{sum, type, 1, 257}}, {{sum, type, 3, 4099}}, {{sum, type}}};
}

}  // namespace

const OperationDescriptor sum_operation{
    .name = "sum",
    .title = "Sum",
    .result_noun = "sum",
    .runs_by_default = false,
    .element_types = {ElementType::f32, ElementType::u32},
    .size_syntax = "N or ROWSxCOLUMNS",
    .size_lengths = {1, 2},
    .default_size = {2048, 2048},
    .self_test_size = {10'001},
    .size_steps = get_matrix_size_steps(),
    .make_shape = [](const ProblemSize& size) { return Shape{.m = size.size() == 1 ? 1 : size[0], .n = size.back()}; },
    .make_shape_from_inputs = make_shape_from_one_array,
    .get_size = [](const Shape& shape) { return shape.m == 1 ? ProblemSize{shape.n} : ProblemSize{shape.m, shape.n}; },
    .estimate_shape = estimate_shape_from_one_array,
    .describe_arrays =
        [](const Shape& shape) {
          return ArrayDescriptors{{{"A", shape.type, shape.get_extent()}}, {{"Sum", shape.type, {1, 1, 1}}}};
        },
    .get_scalars =
        [](const Partition& partition) {
          return std::vector{make_size_scalar("count", partition.shape.get_element_count())};
        },
    .count_flops = [](const Shape& shape) { return static_cast<double>(shape.get_element_count()); },
    .verify = verify_sum,
    .inexact_types = {ElementType::f32},
    .get_edge_cases = get_sum_edge_cases,
    // A user's kernel has one launch and an uninitialized output, so its groups could not combine their sums.
    .get_launch_extent = [](const Shape&) { return Extent{1, 1, 1}; },
    .supports_2d_launch = false,
    .draw_output = draw_sum,
};

}  // namespace gpuworth
