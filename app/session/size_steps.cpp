#include "app/session/size_steps.h"

#include <algorithm>
#include <cmath>

#include "core/operations/problem_shape.h"

namespace gpuworth {

std::optional<Shape> find_requested_shape(const State& state) {
  const Problem& problem = state.request.problem;
  if (state.recording || state.snapshot->shows_problem(problem)) return state.snapshot->displayed.problem.shape;
  if (!problem.files.empty()) return std::nullopt;
  Shape shape = make_shape(*problem.operation, problem.size.value_or(problem.operation->default_size));
  shape.batch = problem.batch;
  return shape;
}

size_t find_size_step(const State& state) {
  const OperationDescriptor& operation = *state.request.problem.operation;
  const Shape shape = find_requested_shape(state).value_or(make_shape(operation, operation.default_size));
  const auto get_log_volume = [](const Shape& of) {
    return std::log(static_cast<double>(of.m) * static_cast<double>(of.n) * static_cast<double>(of.k));
  };
  const auto get_distance = [&](const ProblemSize& size) {
    return std::abs(get_log_volume(make_shape(operation, size)) - get_log_volume(shape));
  };
  return std::ranges::min_element(operation.size_steps, {}, get_distance) - operation.size_steps.begin();
}

}  // namespace gpuworth
