#include "core/operations/operation_descriptor.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/base/units.h"

namespace gpuworth {
namespace {

std::vector<std::string_view> get_operation_names(Operations operations) {
  std::vector<std::string_view> names;
  for (const OperationDescriptor* operation : operations) names.push_back(operation->name);
  return names;
}

}  // namespace

const OperationDescriptor* find_operation(Operations operations, std::string_view name) {
  const auto found = std::ranges::find(operations, name, &OperationDescriptor::name);
  return found == operations.end() ? nullptr : *found;
}

const OperationDescriptor& parse_operation(Operations operations, std::string_view option, std::string_view name) {
  if (const OperationDescriptor* operation = find_operation(operations, name)) return *operation;
  throw UnknownOperationError("{} is one of {}, not '{}'; other operations need their --plugin", option,
                              fmt::join(get_operation_names(operations), ", "), name);
}

std::string format_operation_names(Operations operations) { return join_words(get_operation_names(operations), "or"); }

size_t count_total_bytes(const Shape& shape) {
  size_t byte_count = 0;
  for (const ArrayDescriptor& array : describe_arrays(shape).get_all()) byte_count += array.get_byte_count();
  return byte_count;
}

size_t count_inputs(const OperationDescriptor& operation) {
  return describe_arrays({&operation, operation.element_types.front()}).inputs.size();
}

std::vector<Partition> partition_problem(const Shape& shape, size_t count) {
  if (shape.operation->partition != nullptr) return shape.operation->partition(shape, count);
  const auto [inputs, outputs] = describe_arrays(shape);
  Partition whole{shape, {}};
  for (const ArrayDescriptor& input : inputs) whole.byte_ranges.inputs.push_back({0, input.get_byte_count()});
  for (const ArrayDescriptor& output : outputs) whole.byte_ranges.outputs.push_back({0, output.get_byte_count()});
  return {whole};
}

std::string format_size(const Shape& shape) { return format_size(shape.operation->get_size(shape)); }

std::string format_short_size(const Shape& shape) {
  const auto get_short_size = shape.operation->get_short_size;
  const std::string size = get_short_size != nullptr ? format_size(get_short_size(shape)) : format_size(shape);
  return shape.batch == 1 ? size : fmt::format("{} of {}", format_count(shape.batch), size);
}

std::string format_problem_title(const Shape& shape) {
  const std::string title = fmt::format("{} {} {}", shape.operation->name, format_size(shape), name_of(shape.type));
  return shape.batch == 1 ? title : title + ", batch " + format_count(shape.batch);
}

}  // namespace gpuworth
