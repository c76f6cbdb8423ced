#include "app/cli/arguments.h"

#include <algorithm>
#include <charconv>
#include <filesystem>

#include "app/cli/output_options.h"
#include "core/base/file.h"
#include "core/base/text.h"
#include "core/io/input_files.h"
#include "core/operations/problem_shape.h"

namespace gpuworth {
namespace {

constexpr std::string_view classic_preset = "four-flips";
constexpr const char* classic_image_path = "test.bmp";

Seconds parse_timeout(const std::string& text) {
  double seconds = 0;
  const auto parsed = std::from_chars(text.data(), text.data() + text.size(), seconds);
  if (*parsed.ptr != '\0' || !(seconds > 0 && seconds <= 1e6))
    throw InputError("--timeout is a positive number of seconds, not '{}'", text);
  return Seconds(seconds);
}

FrameSize parse_frame_size(std::string_view text) {
  const size_t separator = text.find_first_of("xX");
  if (separator == std::string_view::npos) throw InputError("--window is WIDTHxHEIGHT, not '{}'", text);
  return {static_cast<int>(parse_whole_number("the width of --window", text.substr(0, separator), 320, 7680)),
          static_cast<int>(parse_whole_number("the height of --window", text.substr(separator + 1), 180, 4320))};
}

std::string format_matrix_operation_names(const BackendRegistry& registry) {
  std::vector<const OperationDescriptor*> operations;
  std::ranges::copy_if(registry.get_operations(), std::back_inserter(operations), [](const OperationDescriptor* one) {
    return !one->reads_images() && get_max_file_count(*one) > 0;
  });
  return format_operation_names(operations);
}

/// What must come before a file that is not an image. Nothing for any other.
std::optional<std::string> find_missing_word(const BackendRegistry& registry, const std::string& path) {
  const std::string extension = lower_case_extension(path);
  if (extension == ".toml") return "present";
  if (extension == ".json") return "--replay";
  if (extension == ".cpp" || extension == ".so") return "--plugin";
  if (has_kernel_extension(registry, path)) return "--kernel";
  return is_matrix_file(path) ? std::optional(format_matrix_operation_names(registry)) : std::nullopt;
}

Problem parse_problem_words(const BackendRegistry& registry, const std::vector<std::string>& words) {
  if (const OperationDescriptor* operation = find_operation(registry.get_operations(), words.front()))
    return {.operation = operation, .files = {words.begin() + 1, words.end()}};
  if (std::error_code ignored; !std::filesystem::is_regular_file(words.front(), ignored)) {
    throw InputError(
        "'{}' is not a command, an operation ({}) or a file; see --help. Other operations need their --plugin",
        words.front(), format_operation_names(registry.get_operations()));
  }
  if (const auto word = find_missing_word(registry, words.front()))
    throw InputError("say what to do with {}: put {} before it", words.front(), *word);
  return {.operation = &registry.get_default_operation(true), .files = words};
}

void apply_classic_flag(Arguments& arguments, const BackendRegistry& registry) {
  Options& options = arguments.options;
  if (arguments.classic_methods.size() > 1 || !options.methods.empty() || arguments.preset)
    throw InputError("-c, -C, -g and -G each choose the method: give one of them, and no --method or --preset");
  arguments.preset = classic_preset;
  options.methods = arguments.classic_methods;
  options.prints_frame_times = true;
  if (std::error_code ignored;
      arguments.problem_words.empty() && !arguments.size && std::filesystem::exists(classic_image_path, ignored)) {
    const OperationDescriptor& operation = *registry.get_preset(classic_preset).problems.front().operation;
    arguments.problem_words = {std::string(operation.name), classic_image_path};
  }
}

/// Removes the kernel files from `problem_words`, and returns them after those of --kernel.
std::vector<std::string> extract_kernel_paths(Arguments& arguments, const BackendRegistry& registry) {
  std::vector<std::string> paths = arguments.kernel_paths;
  const auto is_kernel = [&](const std::string& word) {
    return arguments.accepts_kernel_operands && has_kernel_extension(registry, word);
  };
  std::ranges::copy_if(arguments.problem_words, std::back_inserter(paths), is_kernel);
  std::erase_if(arguments.problem_words, is_kernel);
  return paths;
}

/// Reads them, and gives each a method among its backend's. A kernel can say which operation it is for.
void add_user_kernels(Arguments& arguments, const std::vector<std::string>& paths, BackendRegistry& registry) {
  Options& options = arguments.options;
  const OperationDescriptor* operation =
      options.preset != nullptr ? options.preset->problems.front().operation : nullptr;
  if (!arguments.problem_words.empty()) operation = parse_problem_words(registry, arguments.problem_words).operation;
  options.kernels = read_user_kernels(registry, paths, operation);
  for (const UserKernel& kernel : options.kernels) {
    if (!kernel.read_error.empty() && std::ranges::contains(arguments.kernel_paths, kernel.path))
      throw InputError("{}", kernel.read_error);
  }
  if (operation == nullptr && !options.scenes_path)
    arguments.problem_words = {std::string(options.kernels.front().operation->name)};
  for (const UserKernel& kernel : options.kernels) registry.add_method(kernel.backend, describe_user_kernel(kernel));
}

TableOptions parse_table_options(const Arguments& arguments) {
  TableOptions options;
  if (arguments.header) options.header = parse_enum("--header", *arguments.header, HeaderMode::no);
  if (arguments.columns) options.columns = parse_column_range("--columns", *arguments.columns);
  if (arguments.decimal) options.decimal_mark = parse_decimal_mark("--decimal", *arguments.decimal);
  return options;
}

std::vector<Problem> parse_problems(const Arguments& arguments, const BackendRegistry& registry, const Preset* preset) {
  std::vector<Problem> problems = preset != nullptr ? preset->problems : std::vector<Problem>();
  if (!arguments.problem_words.empty()) {
    const Problem stated = parse_problem_words(registry, arguments.problem_words);
    if (preset != nullptr && stated.operation != problems.front().operation) {
      throw InputError("preset {} is for {}, not {}", preset->name, problems.front().operation->name,
                       stated.operation->name);
    }
    if (preset == nullptr || !stated.files.empty()) problems = {stated};
  }
  if (problems.empty() && (arguments.size || arguments.type || arguments.batch || arguments.seed)) {
    throw InputError("--size, --type, --batch and --seed need an operation: {}",
                     format_operation_names(registry.get_operations()));
  }
  const TableOptions table_options = parse_table_options(arguments);
  if (problems.empty() && table_options != TableOptions{}) {
    throw InputError("--header, --columns and --decimal apply only to text tables: give {}, and a file",
                     format_matrix_operation_names(registry));
  }
  if (arguments.size) problems.resize(1);
  for (Problem& problem : problems) {
    if (arguments.size) problem.size = parse_size(*problem.operation, *arguments.size);
    if (arguments.type) problem.type = parse_enum("--type", *arguments.type, ElementType::u32);
    if (arguments.batch) problem.batch = parse_whole_number("--batch", *arguments.batch, 1, max_operand_size);
    if (arguments.seed) problem.seed = parse_whole_number("--seed", *arguments.seed, 0, UINT64_MAX);
    problem.table_options = table_options;
    if (problem.files.empty()) get_generated_shape(problem);
  }
  return problems;
}

void parse_simple_options(const Arguments& arguments, Options& options) {
  DeviceOptions& device_options = options.device_settings.options;
  if (arguments.transfer) options.transfer = parse_enum("--transfer", *arguments.transfer, Transfer::pipelined);
  if (arguments.timeout) options.timeout = parse_timeout(*arguments.timeout);
  if (arguments.operations)
    options.operation_count = parse_whole_number("--operations", *arguments.operations, 1, max_operation_count);
  if (arguments.threads) device_options.thread_count = parse_whole_number("--threads", *arguments.threads, 1, 4096);
  if (arguments.gl_api) device_options.gl_api = parse_enum("--gl-api", *arguments.gl_api, GlApi::es);
  if (arguments.window) options.window_size = parse_frame_size(*arguments.window);
  if (arguments.frames) options.frame_count = parse_whole_number("--frames", *arguments.frames, 1, 100'000);
  if (arguments.scene) options.scene_index = parse_whole_number("--scene", *arguments.scene, 1, 100'000) - 1;
  if (arguments.fps) options.frames_per_second = parse_whole_number("--fps", *arguments.fps, 1, 240);
  if (arguments.view) options.page = parse_enum("--view", *arguments.view, Page::explain);
  if (arguments.live_stats) {
    options.live_stats_duration = Seconds(parse_whole_number("--live-stats", *arguments.live_stats, 1, 3600));
    if (arguments.view && options.page != Page::live) throw InputError("--live-stats is only for --view live");
    if (options.replay_path) throw InputError("--replay runs nothing, so it takes no --live-stats");
    options.page = Page::live;
  }
  if (arguments.theme) options.settings.theme = parse_enum("--theme", *arguments.theme, Theme::light);
  if (arguments.scale)
    options.settings.scale = parse_whole_number("--scale", *arguments.scale, Settings::min_scale, Settings::max_scale);
}

void require_one_device_per_backend(const Options& options) {
  const std::vector<std::string>& ids = options.device_settings.device_ids;
  for (const std::string& id : ids) {
    const std::string_view backend = options.registry->get_backend(id).name;
    if (std::ranges::count(ids, backend, get_backend_name) > 1)
      throw InputError("give one --device for {}, not several", backend);
  }
}

}  // namespace

uint64_t parse_whole_number(std::string_view option, std::string_view text, uint64_t min, uint64_t max) {
  if (const auto number = parse_unsigned(text); number && *number >= min && *number <= max) return *number;
  throw InputError("{} is a whole number from {} to {}, not '{}'", option, min, max, text);
}

Options parse_options(Arguments arguments, const BackendRegistry& registry, bool allows_many_methods) {
  Options& options = arguments.options;
  const auto extended_registry = std::make_shared<BackendRegistry>(registry);
  options.registry = extended_registry;
  if (!arguments.classic_methods.empty()) apply_classic_flag(arguments, registry);
  if (arguments.preset) {
    options.preset = &extended_registry->get_preset(*arguments.preset);
    options.device_settings.options.gl_api = options.preset->gl_api;
  }
  if (const auto kernel_paths = extract_kernel_paths(arguments, *extended_registry); !kernel_paths.empty()) {
    if (options.replay_path) throw InputError("--replay runs nothing, so it takes no --kernel");
    add_user_kernels(arguments, kernel_paths, *extended_registry);
  }
  options.problems = parse_problems(arguments, registry, options.preset);
  if (!allows_many_methods && options.methods.size() > 1)
    throw InputError("only bench and sweep take more than one --method");
  if (options.replay_path && !options.problems.empty())
    throw InputError("--replay brings its own problem: give no other");
  parse_simple_options(arguments, options);
  if (options.scenes_path &&
      (!options.problems.empty() || !options.methods.empty() || arguments.view || arguments.transfer))
    throw InputError("--scenes brings its own problems, methods, transfers and views: give no others");
  require_one_device_per_backend(options);
  validate_output_options(options);
  return options;
}

}  // namespace gpuworth
