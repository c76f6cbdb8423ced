#include "core/operations/transpose/transpose.h"

#include "core/operations/common.h"
#include "core/operations/exact_verification.h"
#include "core/operations/size_conversions.h"

namespace gpuworth {
namespace {

void compute_transposed_rows(const Shape& shape, const Operands& operands, Range rows, std::span<std::byte> expected) {
  const uint32_t* input = data_as<uint32_t>(operands.inputs[0]) + rows.offset;
  auto* output = data_as<uint32_t>(expected);
  for (size_t column = 0; column < shape.m; ++column) {
    for (size_t row = 0; row < rows.size; ++row) output[row * shape.m + column] = input[column * shape.n + row];
  }
}

std::vector<EdgeCase> get_transpose_edge_cases(const Shape& requested) {
  const ElementType type = requested.type;
  const OperationDescriptor* transpose = &transpose_operation;
  return {{{transpose, type, 33, 17}}, {{transpose, type, 3, 257}}, {{transpose, type, 130, 67}}, {{transpose, type}}};
}

}  // namespace

const OperationDescriptor transpose_operation{
    .name = "transpose",
    .title = "Transpose",
    .result_noun = "transpose",
    .runs_by_default = false,
    .element_types = {ElementType::f32, ElementType::u32},
    .size_syntax = "N or ROWSxCOLUMNS",
    .size_lengths = {1, 2},
    .default_size = {2048, 2048},
    .self_test_size = {67, 131},
    .size_steps = get_matrix_size_steps(),
    .make_shape = [](const ProblemSize& size) { return Shape{.m = size.front(), .n = size.back()}; },
    .make_shape_from_inputs = make_shape_from_one_array,
    .get_size = [](const Shape& shape) { return ProblemSize{shape.m, shape.n}; },
    .estimate_shape = estimate_shape_from_one_array,
    .describe_arrays =
        [](const Shape& shape) {
          return ArrayDescriptors{{{"A", shape.type, shape.get_extent()}},
                                  {{"Transpose", shape.type, {1, shape.n, shape.m}}}};
        },
    .get_scalars =
        [](const Partition& partition) {
          return std::vector{make_size_scalar("rows", partition.shape.m),
                             make_size_scalar("columns", partition.shape.n)};
        },
    .count_flops = [](const Shape&) { return 0.0; },
    .verify = [](const Shape& shape, const Operands& operands,
                 Subnormals) { return verify_exact_rows(shape, operands, compute_transposed_rows, "element"); },
    .find_mismatches = find_exact_mismatches<compute_transposed_rows>,
    .get_edge_cases = get_transpose_edge_cases,
};

}  // namespace gpuworth
