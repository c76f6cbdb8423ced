#include "app/cli/output_options.h"

#include <unistd.h>

#include <algorithm>
#include <set>

#include "backends/plugin/plugin_module.h"
#include "core/base/output_path.h"
#include "core/results/report_file.h"

namespace gpuworth {
namespace fs = std::filesystem;
namespace {

void require_distinct_outputs(const Options& options) {
  std::set<fs::path> targets;
  for (const auto& path : {options.out_path, options.json_path, options.csv_path}) {
    if (!path) continue;
    std::error_code ignored;
    const std::optional<int> descriptor = find_descriptor_number(*path);
    const fs::path target = descriptor ? fs::path(std::to_string(*descriptor))
                                       : fs::weakly_canonical(fs::absolute(resolve_symlinks(*path)), ignored);
    if (!target.empty() && !targets.insert(target).second)
      throw InputError("two outputs would both go to {}", path == standard_output_path ? "standard output" : *path);
  }
}

}  // namespace

OutputGuard make_output_guard(const Options& options, const std::optional<Presentation>& presentation) {
  std::vector<std::string> input_paths = options.result_paths;
  const auto add_files = [&](const Problem& problem) {
    input_paths.insert(input_paths.end(), problem.files.begin(), problem.files.end());
  };
  for (const Problem& problem : options.problems) add_files(problem);
  if (presentation) std::ranges::copy(presentation->get_file_paths(), std::back_inserter(input_paths));
  for (const UserKernel& kernel : options.kernels)
    std::ranges::copy(kernel.get_input_paths(), std::back_inserter(input_paths));
  for (const auto& plugin_module : options.plugins)
    std::ranges::copy(plugin_module->get_build().dependency_paths, std::back_inserter(input_paths));
  if (options.scenes_path && options.scenes_path != stock_presentation_name)
    input_paths.push_back(*options.scenes_path);
  if (options.replay_path && options.replay_path != builtin_replay_name) input_paths.push_back(*options.replay_path);
  return {input_paths, options.is_forced};
}

void require_result_files_replaceable(const Options& options, const OutputGuard& guard) {
  for (const auto& output : {std::pair("--json", options.json_path), std::pair("--csv", options.csv_path)}) {
    const std::string path = output.second.value_or(std::string(standard_output_path));
    if (path == standard_output_path) continue;
    guard.require_replaceable(
        output.first, path, [&] { return is_result_file(path); }, "is not a gpuworth result file");
  }
}

void validate_output_options(Options& options) {
  for (std::optional<std::string>* path : {&options.json_path, &options.csv_path}) {
    if (find_descriptor_number(path->value_or("")) == STDOUT_FILENO) *path = standard_output_path;
  }
  require_distinct_outputs(options);
  const OutputGuard guard = make_output_guard(options);
  if (options.out_path) {
    // A worker process writes `run`'s output, and has other descriptors.
    if (find_descriptor_number(*options.out_path))
      throw InputError("--out {} is a file descriptor; give the path of a file", *options.out_path);
    guard.require_not_input("--out", *options.out_path);
  }
  require_result_files_replaceable(options, guard);
}

}  // namespace gpuworth
