#include "core/operations/nbody/nbody_verification.h"

#include <fmt/core.h>

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "core/operations/common.h"
#include "core/operations/matmul/summation_error.h"
#include "core/operations/nbody/nbody.h"

namespace gpuworth {
namespace {

/// The relative error of one term: the cube of an approximate reciprocal square root, and a few roundings.
constexpr double term_tolerance = 0x1p-18;

/// The bodies' positions and masses, in blocks of two, which every processor's SIMD has. A lane past the end has no
/// mass.
class BodyBlocks {
 public:
  using Lanes [[gnu::vector_size(2 * sizeof(double))]] = double;
  using VectorLanes = std::array<Lanes, 3>;

  explicit BodyBlocks(std::span<const NbodyState> bodies) : blocks_(divide_up(bodies.size(), 2)) {
    for (size_t index = 0; index < bodies.size(); ++index) {
      Block& block = blocks_[index / 2];
      for (size_t axis = 0; axis < 3; ++axis) block.position[axis][index % 2] = bodies[index].position[axis];
      block.mass[index % 2] = bodies[index].mass;
    }
  }

  /// Calls `visit` with the accelerations of `body` towards each block of bodies, in order.
  void visit_accelerations(const NbodyState& body, auto visit) const {
    for (const Block& block : blocks_) {
      const Lanes dx = block.position[0] - double{body.position[0]};
      const Lanes dy = block.position[1] - double{body.position[1]};
      const Lanes dz = block.position[2] - double{body.position[2]};
      const Lanes squared_distance = dx * dx + dy * dy + dz * dz + double{nbody_squared_softening};
      const Lanes distance{std::sqrt(squared_distance[0]), std::sqrt(squared_distance[1])};
      const Lanes scale = block.mass / (squared_distance * distance);
      visit(VectorLanes{dx * scale, dy * scale, dz * scale});
    }
  }

 private:
  struct Block {
    VectorLanes position{};
    Lanes mass{};
  };

  std::vector<Block> blocks_;
};

bool is_within_tolerance(double actual, double expected, double tolerance) {
  return std::isfinite(static_cast<float>(expected)) ? std::abs(actual - expected) <= tolerance + FLT_MIN
                                                     : !std::isfinite(actual);
}

struct BodyComparison {
  std::array<double, NbodyState::column_count> expected{};
  std::vector<size_t> wrong_columns;
  double squared_error = 0;      ///< Of the velocity.
  double squared_reference = 0;  ///< Of the velocity.
};

class NbodyComparator {
 public:
  NbodyComparator(const Shape& shape, const Operands& operands)
      : inputs_(data_as<NbodyState>(operands.inputs[0]), shape.n),
        outputs_(data_as<NbodyState>(operands.outputs[0]), shape.n),
        blocks_(inputs_) {}

  [[nodiscard]] BodyComparison compare_body(size_t index, bool recomputes_velocity) const {
    BodyComparison comparison;
    if (recomputes_velocity) compare_velocity(index, comparison);
    const NbodyState& input = inputs_[index];
    const NbodyState& output = outputs_[index];
    // From the output's own velocity, so that the tolerance is one rounding.
    for (size_t axis = 0; axis < 3; ++axis) {
      const double expected = input.position[axis] + static_cast<double>(output.velocity[axis]) * nbody_time_step;
      comparison.expected[axis] = expected;
      if (!is_within_tolerance(output.position[axis], expected, FLT_EPSILON * std::abs(expected)))
        comparison.wrong_columns.push_back(axis);
    }
    comparison.expected[NbodyState::mass_column] = input.mass;
    if (!is_within_tolerance(output.mass, input.mass, 0)) comparison.wrong_columns.push_back(NbodyState::mass_column);
    return comparison;
  }

  /// The forces of a pair cancel, so only rounding changes the total momentum.
  [[nodiscard]] bool conserves_momentum() const {
    double total_mass = 0;
    for (const NbodyState& body : inputs_) total_mass += std::abs(body.mass);
    // No body pulls harder than 0.4 * mass / softening^2.
    const double max_velocity_change = nbody_time_step * 0.4 * total_mass / nbody_squared_softening;
    const double relative_error = term_tolerance + static_cast<double>(inputs_.size()) * FLT_EPSILON / 2;
    for (size_t axis = 0; axis < 3; ++axis) {
      double change = 0;
      double tolerance = total_mass * max_velocity_change * relative_error;
      for (size_t index = 0; index < inputs_.size(); ++index) {
        const double velocity = inputs_[index].velocity[axis];
        change += inputs_[index].mass * (outputs_[index].velocity[axis] - velocity);
        tolerance += FLT_EPSILON * std::abs(inputs_[index].mass * velocity);
      }
      if (!(std::abs(change) <= tolerance)) return false;
    }
    return true;
  }

 private:
  void compare_velocity(size_t index, BodyComparison& comparison) const {
    BodyBlocks::VectorLanes sums{};
    BodyBlocks::VectorLanes magnitudes{};
    blocks_.visit_accelerations(inputs_[index], [&](const BodyBlocks::VectorLanes& terms) {
      for (size_t axis = 0; axis < 3; ++axis) {
        sums[axis] += terms[axis];
        magnitudes[axis] += BodyBlocks::Lanes{std::abs(terms[axis][0]), std::abs(terms[axis][1])};
      }
    });
    // Independent roundings of the sum, with a wide margin. Correlated ones need an order that explains them.
    const double relative_tolerance = term_tolerance + FLT_EPSILON * std::sqrt(static_cast<double>(inputs_.size()));
    for (size_t axis = 0; axis < 3; ++axis) {
      const double acceleration = sums[axis][0] + sums[axis][1];
      const double magnitude = magnitudes[axis][0] + magnitudes[axis][1];
      const double expected = inputs_[index].velocity[axis] + acceleration * nbody_time_step;
      const double actual = outputs_[index].velocity[axis];
      const double tolerance = FLT_EPSILON * std::abs(expected) + relative_tolerance * magnitude * nbody_time_step;
      const double error = std::abs(actual - expected);
      comparison.expected[NbodyState::velocity_column + axis] = expected;
      if (!is_within_tolerance(actual, expected, tolerance) &&
          !can_summation_explain(index, axis, (error - tolerance) / nbody_time_step, magnitude))
        comparison.wrong_columns.push_back(NbodyState::velocity_column + axis);
      if (!std::isfinite(error)) continue;
      comparison.squared_error += error * error;
      comparison.squared_reference += expected * expected;
    }
  }

  [[nodiscard]] bool can_summation_explain(size_t index, size_t axis, double error, double magnitude) const {
    if (!(error <= static_cast<double>(inputs_.size()) * FLT_EPSILON * magnitude)) return false;
    std::vector<float> terms;
    blocks_.visit_accelerations(inputs_[index], [&](const BodyBlocks::VectorLanes& block) {
      terms.insert(terms.end(), {static_cast<float>(block[axis][0]), static_cast<float>(block[axis][1])});
    });
    constexpr float one = 1;
    return SummationErrorModel().can_explain({terms.data(), &one, 0, inputs_.size()}, error);
  }

  std::span<const NbodyState> inputs_;
  std::span<const NbodyState> outputs_;
  BodyBlocks blocks_;
};

/// A clause for a mismatch's message, if an input is large enough to overflow a term in FP32.
std::string describe_overflow_cause(std::span<const NbodyState> bodies) {
  constexpr float max_magnitude = 1e18F;
  for (const NbodyState& body : bodies) {
    for (const float value : {body.position[0], body.position[1], body.position[2], body.mass}) {
      if (std::isfinite(value) && std::abs(value) > max_magnitude) {
        return fmt::format(
            "; the input {:g} can overflow f32: use units in which coordinates and masses are under {:g}", value,
            max_magnitude);
      }
    }
  }
  return {};
}

/// Recomputes the velocity of every `stride`-th body, counted from the last.
VerificationResult verify_bodies(const NbodyComparator& comparator, const Shape& shape, const Operands& operands,
                                 size_t stride) {
  const auto compare_body = [&](size_t index) {
    return comparator.compare_body(index, (shape.n - 1 - index) % stride == 0);
  };
  const size_t bodies_per_task = 16 * stride;
  std::vector<std::array<double, 2>> norms(divide_up(shape.n, bodies_per_task));
  const auto wrong_body = find_first(shape.n, bodies_per_task, [&](size_t begin, size_t end) {
    for (size_t index = begin; index < end; ++index) {
      const BodyComparison comparison = compare_body(index);
      if (!comparison.wrong_columns.empty()) return std::optional(index);
      norms[begin / bodies_per_task][0] += comparison.squared_error;
      norms[begin / bodies_per_task][1] += comparison.squared_reference;
    }
    return std::optional<size_t>();
  });
  if (wrong_body) {
    const BodyComparison comparison = compare_body(*wrong_body);
    const size_t column = comparison.wrong_columns.front();
    const size_t index = *wrong_body * NbodyState::column_count + column;
    VerificationResult result =
        report_mismatch(shape, index, comparison.expected.at(column), data_as<float>(operands.outputs[0])[index]);
    result.summary += describe_overflow_cause({data_as<NbodyState>(operands.inputs[0]), shape.n});
    return result;
  }
  double squared_error = 0;
  double squared_reference = 0;
  for (const auto [task_error, task_reference] : norms) {
    squared_error += task_error;
    squared_reference += task_reference;
  }
  const double error = squared_reference > 0 ? std::sqrt(squared_error / squared_reference) : 0;
  return {true, error, fmt::format("error {:.1e} against float64", error)};
}

}  // namespace

VerificationResult verify_nbody_step(const Shape& shape, const Operands& operands, Subnormals /*subnormals*/) {
  return verify_bodies(NbodyComparator(shape, operands), shape, operands, 1);
}

VerificationResult verify_animated_nbody_step(const Shape& shape, const Operands& operands, Subnormals /*subnormals*/) {
  constexpr size_t sampled_body_count = 64;
  const NbodyComparator comparator(shape, operands);
  const bool is_plausible = comparator.conserves_momentum();
  return verify_bodies(comparator, shape, operands, is_plausible ? divide_up(shape.n, sampled_body_count) : 1);
}

void find_nbody_mismatches(const Shape& shape, const Operands& operands, Subnormals /*subnormals*/, size_t row,
                           const ColumnListener& on_mismatch) {
  std::ranges::for_each(NbodyComparator(shape, operands).compare_body(row, true).wrong_columns, on_mismatch);
}

}  // namespace gpuworth
