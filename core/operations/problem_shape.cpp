#include "core/operations/problem_shape.h"

#include <algorithm>
#include <charconv>

#include "core/base/error.h"
#include "core/base/system.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/problem/generate.h"

namespace gpuworth {

ProblemSize parse_size(const OperationDescriptor& operation, std::string_view text) {
  const auto make_syntax_error = [&] {
    return InputError("'{}' is not a size for {}: write {}", text, operation.name, operation.size_syntax);
  };
  ProblemSize size;
  for (size_t begin = 0; begin <= text.size();) {
    const size_t end = std::min(text.find_first_of("xX", begin), text.size());
    size_t length = 0;
    const auto parsed = std::from_chars(text.data() + begin, text.data() + end, length);
    if (parsed.ec == std::errc::invalid_argument || parsed.ptr != text.data() + end) throw make_syntax_error();
    if (parsed.ec != std::errc{} || length > max_operand_size)
      throw InputError("size {} is past the limit of {} a side", text, format_count(max_operand_size));
    if (length == 0) throw InputError("size {} is empty: each side must be at least 1", text);
    size.push_back(length);
    begin = end + 1;
  }
  if (!std::ranges::contains(operation.size_lengths, size.size())) throw make_syntax_error();
  return size;
}

Shape make_shape(const OperationDescriptor& operation, const ProblemSize& size) {
  Shape shape = operation.make_shape(size);
  shape.operation = &operation;
  shape.type = operation.element_types.front();
  return shape;
}

Shape get_generated_shape(const Problem& problem) {
  require_valid_options(problem);
  Shape shape = make_shape(*problem.operation, problem.size.value_or(problem.operation->default_size));
  shape.type = problem.type.value_or(shape.type);
  shape.batch = problem.batch;
  require_capacity(shape);
  return shape;
}

Inputs generate_inputs(const Shape& shape, Fill fill, uint64_t seed) {
  Inputs inputs{shape, {}, {}, seed};
  const auto generate_input = shape.operation->generate_input;
  for (const ArrayDescriptor& array : describe_arrays(shape).inputs) {
    const size_t index = inputs.sources.size();
    inputs.sources.push_back(generate_input != nullptr ? generate_input(shape, index, seed)
                                                       : generate(array.type, array.extent, fill, seed, index));
  }
  return inputs;
}

void require_no_table_options(const Problem& problem, std::string_view reason) {
  if (problem.table_options == TableOptions{}) return;
  throw InputError("--header, --columns and --decimal apply only to text tables, and {}", reason);
}

void require_valid_options(const Problem& problem) {
  const OperationDescriptor& operation = *problem.operation;
  if (operation.reads_images()) require_no_table_options(problem, fmt::format("{} takes an image", operation.name));
  if (problem.files.empty()) require_no_table_options(problem, "no file is given");
  if (problem.type && !std::ranges::contains(operation.element_types, *problem.type)) {
    throw InputError("{} has no type {}: it works on {}", operation.name, name_of(*problem.type),
                     operation.reads_images() ? "pixels" : join_words(get_names(operation.element_types), "or"));
  }
  if (!operation.supports_batch && problem.batch != 1) {
    throw InputError("{} takes one {}, so it has no --batch", operation.name,
                     operation.reads_images() ? "picture" : "problem");
  }
  if (!operation.reads_files && !problem.files.empty())
    throw InputError("{} takes no file: give --size {}", operation.name, operation.size_syntax);
  if (problem.files.size() > count_inputs(operation)) {
    throw InputError("{} takes at most {}, not {}", operation.name, format_count(count_inputs(operation), "file"),
                     problem.files.size());
  }
  if (problem.files.empty()) return;
  if (problem.size) throw InputError("a file has its own size: give FILE or --size, not both");
  if (problem.batch != 1) throw InputError("a file has its own batch: save a 3-D .npy instead of giving --batch");
}

void require_capacity(const Shape& shape) {
  const auto [inputs, outputs] = describe_arrays(shape);
  for (const ArrayDescriptor& input : inputs)
    require_fits(is_pixel(input.type) ? "the picture" : input.label, input.type, input.extent);
  for (const ArrayDescriptor& output : outputs) require_fits("the output", output.type, output.extent);
  // Drivers, verification and the rest of the system need the last tenth.
  if (const size_t capacity = system::available_memory() / 10 * 9; count_total_bytes(shape) > capacity) {
    throw InputError("{} needs {} for its inputs and output; {} of memory can be spared", format_problem_title(shape),
                     format_bytes(count_total_bytes(shape)), format_bytes(capacity));
  }
}

}  // namespace gpuworth
