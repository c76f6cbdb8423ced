#include "core/trace/trace_shapes.h"

#include <algorithm>
#include <bit>

#include "core/base/error.h"
#include "core/base/units.h"
#include "core/operations/problem_shape.h"
#include "core/trace/trace.h"

namespace gpuworth {
namespace {

struct SimulationSize {
  size_t term_count;     ///< The iterations of a plain loop nest.
  size_t element_count;  ///< Of the largest array.

  [[nodiscard]] bool fits_within(const SimulationSize& limit) const {
    return term_count <= limit.term_count && element_count <= limit.element_count;
  }
};

constexpr SimulationSize max_default_trace_size{64 * 64 * 64, 64 * 64};
constexpr SimulationSize max_trace_size{128 * 128 * 128, 256 * 256};
constexpr SimulationSize max_edge_case_size{8192, 2048};
static_assert(max_trace_size.element_count * sizeof(float) <= max_traced_array_bytes);

SimulationSize get_simulation_size(const Shape& shape) {
  const ArrayDescriptors arrays = describe_arrays(shape);
  size_t element_count = shape.get_element_count();
  for (const ArrayDescriptor& array : arrays.get_all())
    element_count = std::max(element_count, array.extent.elements());
  return {arrays.outputs.front().extent.elements() * count_terms_per_output(shape), element_count};
}

/// Sets the dimensions that the operation uses, of n, m and k.
Shape resize_shape(Shape shape, size_t n, size_t m, size_t k) {
  shape.n = n;
  if (shape.operation->dimension_count >= 2) shape.m = m;
  if (shape.operation->dimension_count >= 3) shape.k = k;
  return shape;
}

}  // namespace

Shape reduce_to_trace_shape(Shape shape) {
  const auto is_small = [&] { return get_simulation_size(shape).fits_within(max_default_trace_size); };
  while (!is_small() && shape.batch > 1) shape.batch = std::bit_floor(shape.batch - 1);
  for (size_t side = max_default_trace_size.element_count; !is_small() && side > 0; side /= 2)
    shape = resize_shape(shape, std::min(shape.n, side), std::min(shape.m, side), std::min(shape.k, side));
  return shape;
}

void require_traceable_shape(const Shape& shape) {
  if (get_simulation_size(shape).fits_within(max_trace_size)) return;
  throw InputError("{} is too large to trace: the limits are {} in an array and {} in all; try --size {}",
                   format_problem_title(shape), format_count(max_trace_size.element_count, "element"),
                   format_count(max_trace_size.term_count, "term"), format_size(reduce_to_trace_shape(shape)));
}

std::vector<Shape> get_race_check_shapes(const OperationDescriptor& operation, ElementType type) {
  Shape base = make_shape(operation, operation.self_test_size);
  base.type = type;
  // More than one pass for any tile or work-group of up to 256.
  constexpr size_t long_side = 261;
  const bool has_depth = operation.dimension_count >= 3;
  std::vector<Shape> shapes{resize_shape(base, has_depth ? 7 : long_side, 5, long_side),
                            resize_shape(base, has_depth ? 16 : 64, 16, 48)};
  if (operation.get_edge_cases == nullptr) return shapes;
  for (const EdgeCase& edge_case : operation.get_edge_cases(shapes.front())) {
    if (get_simulation_size(edge_case.shape).fits_within(max_edge_case_size)) shapes.push_back(edge_case.shape);
  }
  return shapes;
}

}  // namespace gpuworth
