#include "core/operations/add/add.h"

#include <bit>
#include <cmath>

#include "core/base/error.h"
#include "core/operations/common.h"
#include "core/problem/source.h"

namespace gpuworth {
namespace {

Shape make_add_shape(std::span<const Extent> extents) {
  const Extent a = extents[0];
  const Extent b = extents[1];
  const auto batch = find_common_batch(a, b);
  if (!batch || a.rows != b.rows || a.columns != b.columns)
    throw InputError("cannot add {} and {}: the shapes differ", to_string(a), to_string(b));
  return {.m = a.rows, .n = a.columns, .batch = *batch};
}

ArrayDescriptors describe_add_arrays(const Shape& shape) {
  const Extent extent = shape.get_extent();
  return {{{"A", shape.type, extent}, {"B", shape.type, extent}}, {{"A + B", shape.type, extent}}};
}

std::vector<Partition> partition_elements(const Shape& shape, size_t count) {
  std::vector<Partition> partitions;
  for (const Range elements : split_aligned(shape.get_element_count(), count, {size_of(shape.type)})) {
    const Range bytes = to_byte_range(elements, size_of(shape.type));
    partitions.push_back({{shape.operation, shape.type, 1, elements.size}, {{bytes, bytes}, {bytes}}});
  }
  return partitions;
}

float flush_subnormal(float value) { return std::fpclassify(value) == FP_SUBNORMAL ? 0 : value; }

/// Whether a sum whose bits differ from the reference's is correct all the same.
bool is_permitted_difference(float a, float b, float actual, Subnormals subnormals) {
  if (std::isnan(a + b)) return std::isnan(actual);
  return subnormals == Subnormals::may_flush &&
         (actual == flush_subnormal(a + b) || actual == flush_subnormal(flush_subnormal(a) + flush_subnormal(b)));
}

bool is_permitted_difference(uint32_t /*a*/, uint32_t /*b*/, uint32_t /*actual*/, Subnormals /*subnormals*/) {
  return false;
}

template <class T>
struct SumOperands {
  explicit SumOperands(const Operands& operands)
      : a(data_as<T>(operands.inputs[0])), b(data_as<T>(operands.inputs[1])), sum(data_as<T>(operands.outputs[0])) {}

  [[nodiscard]] uint32_t get_differing_bits(size_t index) const {
    return std::bit_cast<uint32_t>(a[index] + b[index]) ^ std::bit_cast<uint32_t>(sum[index]);
  }
  [[nodiscard]] bool is_mismatch(size_t index, Subnormals subnormals) const {
    return get_differing_bits(index) != 0 && !is_permitted_difference(a[index], b[index], sum[index], subnormals);
  }

  const T* a;
  const T* b;
  const T* sum;
};

template <class T>
VerificationResult verify_sums(const Shape& shape, SumOperands<T> operands, Subnormals subnormals) {
  const auto index = find_first(shape.get_element_count(), 1 << 18, [=](size_t begin, size_t end) {
    uint32_t differing_bits = 0;  // A first pass without branches runs at the memory bandwidth.
    for (size_t i = begin; i < end; ++i) differing_bits |= operands.get_differing_bits(i);
    for (size_t i = begin; differing_bits != 0 && i < end; ++i) {
      if (operands.is_mismatch(i, subnormals)) return std::optional(i);
    }
    return std::optional<size_t>();
  });
  if (!index) return report_all_correct(shape.get_element_count(), "sum");
  return report_mismatch(shape, *index, operands.a[*index] + operands.b[*index], operands.sum[*index]);
}

VerificationResult verify_add(const Shape& shape, const Operands& operands, Subnormals subnormals) {
  return with_number_type(shape.type,
                          [&]<class T>(T) { return verify_sums(shape, SumOperands<T>(operands), subnormals); });
}

void find_add_mismatches(const Shape& shape, const Operands& operands, Subnormals subnormals, size_t row,
                         const ColumnListener& on_mismatch) {
  with_number_type(shape.type, [&]<class T>(T) {
    const SumOperands<T> typed_operands(operands);
    for (size_t column = 0; column < shape.n; ++column) {
      if (typed_operands.is_mismatch(row * shape.n + column, subnormals)) on_mismatch(column);
    }
  });
}

std::vector<EdgeCase> get_add_edge_cases(const Shape& requested) {
  const ElementType type = requested.type;
  const OperationDescriptor* add = &add_operation;
  return {{{add, type, 1, 1000}}, {{add, type, 1, 257}}, {{add, type, 3, 4099}}, {{add, type}}};
}

}  // namespace

const OperationDescriptor add_operation{
    .name = "add",
    .title = "Add",
    .result_noun = "sum",
    .shortcut_key = "a",
    .element_types = {ElementType::f32, ElementType::u32},
    .supports_batch = true,
    .size_syntax = "N or ROWSxCOLUMNS",
    .size_lengths = {1, 2},
    .default_size = {2048, 2048},
    .self_test_size = {1001},
    .size_steps = {{8, 8}, {64, 64}, {256, 256}, {512, 512}, {1024, 1024}, {2048, 2048}, {65535, 384}, {262140, 384}},
    .make_shape = [](const ProblemSize& size) { return Shape{.m = size.size() == 1 ? 1 : size[0], .n = size.back()}; },
    .make_shape_from_inputs = make_add_shape,
    .get_size = [](const Shape& shape) { return shape.m == 1 ? ProblemSize{shape.n} : ProblemSize{shape.m, shape.n}; },
    .estimate_shape = [](Extent extent, bool) { return std::optional(make_add_shape(std::array{extent, extent})); },
    .describe_arrays = describe_add_arrays,
    .get_scalars =
        [](const Partition& partition) {
          return std::vector{make_size_scalar("count", partition.shape.get_element_count())};
        },
    .count_flops = [](const Shape& shape) { return static_cast<double>(shape.get_element_count()); },
    .partition = partition_elements,
    .verify = verify_add,
    .find_mismatches = find_add_mismatches,
    .get_edge_cases = get_add_edge_cases,
    .supports_2d_launch = false,
};

}  // namespace gpuworth
