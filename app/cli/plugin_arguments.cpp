#include "app/cli/plugin_arguments.h"

#include "app/cli/terminal/terminal.h"
#include "backends/plugin/plugin_module.h"

namespace gpuworth {

BackendRegistry add_plugins(Arguments& arguments, BackendRegistry registry) {
  Options& options = arguments.options;
  const size_t builtin_count = registry.get_operations().size();
  for (const std::string& path : arguments.plugin_paths) {
    PluginBuild build = build_plugin(path, was_interrupted, [&] { notice("compiling " + path); });
    options.plugins.push_back(std::make_shared<PluginModule>(path, std::move(build), options.runs_in_process));
    options.plugins.back()->register_operations(registry);
  }
  const bool has_problem = !arguments.problem_words.empty() || arguments.preset || options.scenes_path ||
                           options.replay_path || !arguments.kernel_paths.empty() || !arguments.classic_methods.empty();
  if (!options.plugins.empty() && !has_problem)
    arguments.problem_words = {std::string(registry.get_operations()[builtin_count]->name)};
  return registry;
}

}  // namespace gpuworth
