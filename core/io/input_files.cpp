#include "core/io/input_files.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/base/units.h"
#include "core/io/image/picture.h"
#include "core/io/matrix/matrix_file.h"
#include "core/operations/problem_shape.h"

namespace gpuworth {
namespace {

constexpr size_t max_bytes_to_cache_broadcast = 16 * mebibyte;

/// One matrix, standing in for each of a batch.
Source broadcast_source(Source single, size_t batch) {
  if (single.bytes() <= max_bytes_to_cache_broadcast) single = in_memory(single);
  const size_t period = single.extent.elements();
  const size_t element_bytes = size_of(single.type);
  single.extent.batch = batch;
  single.read = [period, element_bytes, read = single.read](size_t first, std::span<std::byte> into) {
    while (!into.empty()) {
      const size_t count = std::min(into.size() / element_bytes, period - first % period);
      read(first % period, into.first(count * element_bytes));
      into = into.subspan(count * element_bytes);
      first += count;
    }
  };
  return single;
}

/// The path of each input.
std::vector<std::string> get_input_paths(const Problem& problem) {
  std::vector<std::string> paths = problem.files;
  paths.resize(count_inputs(*problem.operation), problem.files.back());
  return paths;
}

Shape complete_shape(Shape shape, const OperationDescriptor& operation, ElementType type) {
  shape.operation = &operation;
  shape.type = type;
  require_capacity(shape);
  return shape;
}

ElementType choose_matrix_type(const Problem& problem) {
  const std::vector<ElementType>& types = problem.operation->element_types;
  const bool is_u32 = std::ranges::contains(types, ElementType::u32) && std::ranges::all_of(problem.files, is_u32_npy);
  return problem.type.value_or(is_u32 ? ElementType::u32 : types.front());
}

Inputs open_matrices(const Problem& problem) {
  const OperationDescriptor& operation = *problem.operation;
  const ElementType type = choose_matrix_type(problem);
  const std::vector<std::string> paths = get_input_paths(problem);
  const bool is_only_file = std::ranges::count(paths, paths.front()) == std::ssize(paths);
  const auto refuse_if_too_large = [&](Extent approximate) {
    if (operation.estimate_shape == nullptr) return;
    if (const auto shape = operation.estimate_shape(approximate, is_only_file)) complete_shape(*shape, operation, type);
  };
  const std::vector<ArrayDescriptor> typed_inputs = describe_arrays({&operation, type}).inputs;
  // A file that serves several inputs is opened and loaded once.
  const auto is_repeat = [&](size_t index) {
    return index > 0 && paths[index] == paths[index - 1] && typed_inputs[index].type == typed_inputs[index - 1].type;
  };
  std::vector<MatrixFile> files;
  std::vector<Extent> extents;
  for (size_t index = 0; index < paths.size(); ++index) {
    files.push_back(is_repeat(index) ? files.back()
                                     : open_matrix(paths[index], typed_inputs[index].type, problem.table_options,
                                                   refuse_if_too_large));
    extents.push_back(files.back().extent);
  }
  if (std::ranges::none_of(files, &MatrixFile::is_table))
    require_no_table_options(problem, "the input is .npy or Matrix Market");

  Inputs inputs{complete_shape(operation.make_shape_from_inputs(extents), operation, type), {}, {}};
  for (size_t index = 0; index < files.size(); ++index)
    inputs.sources.push_back(is_repeat(index) ? inputs.sources.back() : files[index].load(inputs.warnings));
  const ArrayDescriptors arrays = describe_arrays(inputs.shape);
  for (size_t index = 0; index < files.size(); ++index) {
    if (const Extent extent = arrays.inputs[index].extent; extents[index] != extent)
      inputs.sources[index] = broadcast_source(inputs.sources[index], extent.batch);
  }
  return inputs;
}

Inputs open_images(const Problem& problem) {
  std::vector<Source> images;
  std::vector<Extent> extents;
  for (const std::string& path : get_input_paths(problem)) {
    extents.push_back(images.emplace_back(read_picture(path)).extent);
    if (images.back().type != images.front().type)
      throw InputError("{} and {} must both have alpha, or neither", images.front().name, images.back().name);
  }
  const OperationDescriptor& operation = *problem.operation;
  return {complete_shape(operation.make_shape_from_inputs(extents), operation, images.front().type), images, {}};
}

}  // namespace

Inputs open_inputs(const Problem& problem) {
  if (problem.files.empty()) return generate_inputs(get_generated_shape(problem), problem.fill, problem.seed);
  require_valid_options(problem);
  return problem.operation->reads_images() ? open_images(problem) : open_matrices(problem);
}

bool is_matrix_file(const std::filesystem::path& path) {
  constexpr auto extensions =
      name_list(".npy", ".mtx", ".mm", ".csv", ".tsv", ".tab", ".txt", ".dat", ".asc", ".prn", ".data");
  return std::ranges::contains(extensions, get_format_extension(path));
}

}  // namespace gpuworth
