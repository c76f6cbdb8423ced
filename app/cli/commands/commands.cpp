#include "app/cli/commands/commands.h"

#include <algorithm>

#include "app/cli/terminal/terminal.h"
#include "app/presentation/slide_image.h"
#include "app/session/scene_source.h"
#include "app/ui/slide_layout.h"
#include "app/ui/text_coverage.h"
#include "core/backend/method_selection.h"
#include "core/base/text.h"
#include "core/runner/sweep_runner.h"

namespace gpuworth {

std::unique_ptr<BenchmarkClient> open_client(const Options& options) {
  auto client = std::make_unique<BenchmarkClient>(*options.registry, options.device_settings, options.runs_in_process,
                                                  was_interrupted);
  for (const UserKernel& kernel : options.kernels) client->set_user_kernel(kernel);
  for (const std::string& id : options.device_settings.device_ids) {
    const auto& [devices, unavailable_reason] = client->list_devices(get_backend_name(id));
    if (devices.empty()) throw InputError("there is no device '{}': {}", id, unavailable_reason);
    client->get_device(id);
  }
  return client;
}

void require_problem(const Options& options, std::string_view command) {
  if (!options.problems.empty()) return;
  throw InputError("{} needs a problem: {}, with files or a --size", command,
                   format_operation_names(options.registry->get_operations()));
}

std::string resolve_method(BenchmarkClient& client, const OperationDescriptor& operation, const std::string& name) {
  client.get_registry().require_method(operation, name);
  if (name != auto_method) return name;
  const auto [config, reason] = client.select_auto_method(operation);
  notice(fmt::format("auto chose {}: {}", config.method, reason));
  return config.method;
}

std::vector<std::string> resolve_patterns(BenchmarkClient& client, const Options& options,
                                          const std::vector<Problem>& problems) {
  std::vector<std::string> patterns = options.methods;
  for (std::string& pattern : patterns) {
    const auto has_match = [&](const Problem& problem) {
      return !select_by_patterns(*options.registry, *problem.operation, {pattern}).empty();
    };
    if (std::ranges::any_of(problems, has_match)) continue;
    if (is_glob(pattern)) throw InputError("no method matches '{}': see `gpuworth list`", pattern);
    pattern = resolve_method(client, *problems.back().operation, pattern);
  }
  return patterns;
}

std::vector<MethodConfig> select_methods(const Options& options, const std::vector<std::string>& patterns,
                                         const OperationDescriptor& operation) {
  std::vector<MethodConfig> configs;
  if (options.preset != nullptr && patterns.empty())
    configs = apply_transfer(*options.registry, options.preset->methods, options.transfer);
  std::vector<std::string> all_patterns = patterns;
  if (configs.empty() && patterns.empty()) all_patterns.emplace_back("*");
  for (const UserKernel& kernel : options.kernels) all_patterns.push_back(kernel.id);
  for (const MethodConfig& config : select_by_patterns(*options.registry, operation, all_patterns))
    configs.push_back({config.method, get_preset_transfer(options.preset, config.method, options.transfer)});
  return configs;
}

MeasurementRequest make_initial_request(const Options& options) {
  const std::string method = options.get_selected_method();
  options.registry->require_method(*options.get_problem().operation, method);
  std::vector<MethodConfig> preset_methods;
  if (options.preset != nullptr) {
    preset_methods = options.preset->methods;
    for (const UserKernel& kernel : options.kernels) preset_methods.push_back({kernel.id});
  }
  return {.problem = options.get_problem(),
          .preset = options.preset,
          .methods = preset_methods,
          .selected = {method, get_preset_transfer(options.preset, method, options.transfer)},
          .runs_all_rows = options.methods.empty(),
          .transfer = options.transfer,
          .page = options.page,
          .device_settings = options.device_settings,
          .kernels = options.kernels};
}

ReplayOptions make_replay_options(const Options& options) {
  const std::vector<std::string> named = options.get_named_methods();
  return {options.replay_path, named.empty() ? std::nullopt : std::optional(named.front()), options.page,
          options.kernels, options.scene_index};
}

Presentation load_presentation(const Options& options) {
  Presentation presentation =
      read_presentation(options.scenes_path.value_or(std::string(stock_presentation_name)), *options.registry);
  require_slides_fit(presentation);
  // With --replay, the recording decides which of the scenes' replay files are needed.
  options.replay_path ? load_slide_images(presentation) : load_presentation_files(presentation, *options.registry);
  for (const Scene& scene : presentation.scenes) {
    for (const MethodConfig& row : scene.methods) {
      if (options.replay_path || options.registry->find_method(*scene.problem.operation, row.method) != nullptr)
        continue;
      notice(
          fmt::format("{}:{}: no --kernel gives {}, so it is greyed out", presentation.name, scene.line, row.method));
    }
  }
  return presentation;
}

void report_undrawable_texts(const Presentation& presentation, std::optional<size_t> scene_index) {
  for (const std::string& message : find_undrawable_texts(presentation, scene_index)) notice(message);
}

ResultSet measure_with_progress(BenchmarkClient& client, const Problem& problem,
                                const std::vector<MethodConfig>& configs, const MeasurementOptions& options) {
  ResultSet result_set = [&] {
    ProgressBar bar;
    return measure_methods(client, problem, configs, options, [&](const Progress& next) {
      bar.show(next.fraction_done, fmt::format("{} {}", problem.operation->name, next.method));
    });
  }();
  std::ranges::for_each(result_set.problem.warnings, notice);
  return result_set;
}

Sweep sweep_with_progress(BenchmarkClient& client, const Options& options, const std::vector<MethodConfig>& configs) {
  SweepRunner runner(options.get_problem(), configs, make_sweep_options(options.timeout, options.operation_count));
  const Sweep& sweep = runner.get_sweep();
  try {
    ProgressBar bar;
    while (!sweep.is_complete) {
      runner.measure_next_size(client, [&](const Progress& next) {
        bar.show(runner.estimate_progress(), fmt::format("size {}, {}", sweep.points.size() + 1, next.method));
      });
    }
  } catch (const Cancelled&) {
    if (sweep.points.empty()) throw;
  }
  std::ranges::for_each(sweep.find_requested_point()->problem.warnings, notice);
  return sweep;
}

}  // namespace gpuworth
