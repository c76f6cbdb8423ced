#include "backends/plugin/signature_descriptor.h"

#include <cmath>

#include "backends/plugin/formula.h"
#include "core/base/error.h"
#include "core/base/random.h"
#include "core/operations/common.h"
#include "core/problem/generate.h"

namespace gpuworth {
namespace {

using plugin::internal::ArrayKind;
using plugin::internal::ArraySignature;
using plugin::internal::Signature;

const Signature& get_shape_signature(const Shape& shape) { return get_plugin_operation(shape).get_signature(); }

bool has_image_array(const Signature& signature) {
  return std::ranges::contains(signature.arrays, ArrayKind::image, &ArraySignature::kind);
}

bool is_vector_array(const ArraySignature& array) { return array.kind != ArrayKind::image && array.row_count == 1; }

/// An image has the pixel type of the input images, or is RGB if there are none.
ElementType get_array_type(const ArraySignature& array, ElementType problem_type) {
  if (array.kind == ArrayKind::image) return is_pixel(problem_type) ? problem_type : ElementType::rgb8;
  return array.kind == ArrayKind::f32 ? ElementType::f32 : ElementType::u32;
}

ArrayDescriptors describe_plugin_arrays(const Shape& shape) {
  const plugin::Size size = get_plugin_size(shape);
  ArrayDescriptors arrays;
  for (const ArraySignature& array : get_shape_signature(shape).arrays) {
    const Extent extent{1, evaluate_length(array.row_count, size), evaluate_length(array.column_count, size)};
    (array.is_output ? arrays.outputs : arrays.inputs)
        .push_back({array.label, get_array_type(array, shape.type), extent});
  }
  return arrays;
}

size_t count_plugin_dimensions(const Signature& signature) {
  const auto is_used = [&](char symbol, size_t default_length) {
    return default_length != 1 || uses_dimension(signature.flop_count, symbol) ||
           std::ranges::any_of(signature.arrays, [&](const ArraySignature& array) {
             return uses_dimension(array.row_count, symbol) || uses_dimension(array.column_count, symbol);
           });
  };
  return is_used('k', signature.default_size.k) ? 3 : is_used('m', signature.default_size.m) ? 2 : 1;
}

/// The dimensions of `shape` in the order of --size.
std::vector<size_t*> get_size_dimensions(Shape& shape) {
  const size_t dimension_count = shape.operation->dimension_count;
  std::vector<size_t*> dimensions{&shape.n, &shape.m, &shape.k};
  if (dimension_count > 1 && !has_image_array(get_shape_signature(shape))) std::swap(dimensions[0], dimensions[1]);
  dimensions.resize(dimension_count);
  return dimensions;
}

ProblemSize get_plugin_problem_size(const Shape& shape) {
  Shape copy = shape;
  ProblemSize size;
  for (const size_t* dimension : get_size_dimensions(copy)) size.push_back(*dimension);
  return size;
}

Shape make_plugin_shape(const PluginOperation& operation, const ProblemSize& size) {
  Shape shape{&operation};
  size_t index = 0;
  for (size_t* dimension : get_size_dimensions(shape)) *dimension = size[std::min(index++, size.size() - 1)];
  return shape;
}

/// A vector takes a file of any shape, in row-major order.
Shape make_plugin_shape_from_inputs(const PluginOperation& operation, std::span<const Extent> extents) {
  const Signature& signature = operation.get_signature();
  std::vector<LengthConstraint> constraints;
  for (size_t index = 0; index < extents.size(); ++index) {
    const ArraySignature& array = signature.arrays[index];
    if (operation.reads_images() && array.kind != ArrayKind::image)
      throw InputError("{} takes no files, because its inputs mix images and numbers", operation.name);
    if (extents[index].batch != 1) throw InputError("{} has no batch, so it takes no 3-D array", operation.name);
    if (!is_vector_array(array)) constraints.push_back({array.row_count, extents[index].rows});
    constraints.push_back(
        {array.column_count, is_vector_array(array) ? extents[index].elements() : extents[index].columns});
  }
  const plugin::Size size = solve_dimensions(constraints, signature.default_size);
  const Shape shape{&operation, operation.element_types.front(), size.m, size.n, size.k};
  const std::vector<ArrayDescriptor> inputs = describe_plugin_arrays(shape).inputs;
  for (size_t index = 0; index < extents.size(); ++index) {
    const Extent expected = inputs[index].extent;
    if (is_vector_array(signature.arrays[index]) ? expected.elements() == extents[index].elements()
                                                 : expected == extents[index])
      continue;
    throw InputError("the file for {} is {}, but {} of size {} needs {}", inputs[index].label,
                     to_string(extents[index]), operation.name, format_size(shape), to_string(expected));
  }
  return shape;
}

Source generate_plugin_input(const Shape& shape, size_t input_index, uint64_t seed) {
  const ArrayDescriptor input = describe_plugin_arrays(shape).inputs[input_index];
  const ArraySignature& array = get_shape_signature(shape).arrays[input_index];
  Source source = generate(input.type, input.extent, Fill::standard, seed, input_index);
  if (!array.has_range) return source;
  const double low = array.range_low;
  const double high = std::max(low, evaluate_formula(array.range_high, get_plugin_size(shape)));
  source.read = [low, high, type = input.type, stream = random_bits(seed, input_index)](size_t first,
                                                                                        std::span<std::byte> into) {
    const float max_float = std::nextafter(static_cast<float>(high), static_cast<float>(low));
    for (size_t index = 0; index < into.size() / size_of(type); ++index) {
      const double value = low + (high - low) * static_cast<double>(random_bits(stream, first + index) >> 32) * 0x1p-32;
      if (type == ElementType::f32) data_as<float>(into)[index] = std::min(static_cast<float>(value), max_float);
      if (type == ElementType::u32) data_as<uint32_t>(into)[index] = static_cast<uint32_t>(std::min(value, 0x1p32 - 1));
    }
  };
  return source;
}

double count_plugin_flops(const Shape& shape) {
  return std::clamp(evaluate_formula(get_shape_signature(shape).flop_count, get_plugin_size(shape)), 0.0, 1e30);
}

/// Counts a term as a multiplication and an addition.
size_t count_plugin_terms_per_output(const Shape& shape) {
  const auto output_count = static_cast<double>(describe_plugin_arrays(shape).outputs.front().extent.elements());
  return static_cast<size_t>(std::clamp(count_plugin_flops(shape) / 2 / std::max(output_count, 1.0), 1.0, 1e15));
}

std::vector<Scalar> get_plugin_scalars(const Partition& partition) {
  const Shape& shape = partition.shape;
  return {make_size_scalar("m", shape.m), make_size_scalar("n", shape.n), make_size_scalar("k", shape.k)};
}

void set_plugin_sizes(PluginOperation& operation) {
  const Signature& signature = operation.get_signature();
  const size_t dimension_count = operation.dimension_count = count_plugin_dimensions(signature);
  constexpr std::array matrix_syntaxes{"N", "N or MxN", "N or MxNxK"};
  constexpr std::array image_syntaxes{"N", "N or WIDTHxHEIGHT", "N or WIDTHxHEIGHTxK"};
  operation.size_syntax = (has_image_array(signature) ? image_syntaxes : matrix_syntaxes).at(dimension_count - 1);
  operation.size_lengths = {1, dimension_count};
  const plugin::Size& size = signature.default_size;
  operation.default_size = get_plugin_problem_size({&operation, {}, size.m, size.n, size.k});
  operation.self_test_size = operation.default_size;
  for (size_t& length : operation.self_test_size) length = std::min<size_t>(length, dimension_count == 1 ? 1001 : 67);

  operation.size_steps.clear();
  for (int exponent = -5; exponent <= 2; ++exponent) {
    ProblemSize step = operation.default_size;
    const double factor = std::pow(dimension_count == 1 ? 4 : 2, exponent);
    for (size_t& length : step)
      length = static_cast<size_t>(std::clamp<double>(static_cast<double>(length) * factor, 1, max_operand_size));
    if (!std::ranges::contains(operation.size_steps, step)) operation.size_steps.push_back(step);
  }
}

}  // namespace

plugin::Size get_plugin_size(const Shape& shape) {
  const size_t channel_count = is_pixel(shape.type) ? size_of(shape.type) : size_of(ElementType::rgb8);
  return {shape.m, shape.n, shape.k, has_image_array(get_shape_signature(shape)) ? channel_count : 1};
}

void apply_signature(PluginOperation& operation) {
  const std::vector<ArraySignature>& arrays = operation.get_signature().arrays;
  const bool has_input_image = std::ranges::any_of(
      arrays, [](const ArraySignature& array) { return array.kind == ArrayKind::image && !array.is_output; });
  operation.result_noun = "result";
  operation.element_types = {get_array_type(arrays.front(), ElementType::rgb8)};
  if (has_input_image) operation.element_types = {ElementType::rgb8, ElementType::rgba8};
  set_plugin_sizes(operation);
  operation.make_shape = [&operation](const ProblemSize& size) { return make_plugin_shape(operation, size); };
  operation.make_shape_from_inputs = [&operation](std::span<const Extent> extents) {
    return make_plugin_shape_from_inputs(operation, extents);
  };
  operation.get_size = get_plugin_problem_size;
  operation.describe_arrays = describe_plugin_arrays;
  operation.get_scalars = get_plugin_scalars;
  operation.generate_input = std::ranges::any_of(arrays, &ArraySignature::has_range) ? generate_plugin_input : nullptr;
  operation.count_flops = count_plugin_flops;
  operation.count_terms_per_output = count_plugin_terms_per_output;
  operation.get_launch_extent = [](const Shape& shape) { return describe_plugin_arrays(shape).outputs.front().extent; };
}

}  // namespace gpuworth
