#include "core/backend/method_selection.h"

#include <fnmatch.h>

#include <algorithm>

namespace gpuworth {

std::vector<MethodConfig> select_by_patterns(const BackendRegistry& registry, const OperationDescriptor& operation,
                                             const std::vector<std::string>& patterns) {
  std::vector<MethodConfig> configs;
  for (const MethodDescriptor* method : registry.get_methods(operation)) {
    const auto matches = [&](const std::string& pattern) {
      return fnmatch(pattern.c_str(), method->id.c_str(), 0) == 0;
    };
    if (std::ranges::any_of(patterns, matches)) configs.push_back({method->id});
  }
  return configs;
}

std::vector<MethodConfig> select_by_roles(const BackendRegistry& registry, const OperationDescriptor& operation,
                                          std::initializer_list<MethodRole> roles) {
  std::vector<MethodConfig> configs;
  for (const MethodDescriptor* method : registry.get_methods(operation)) {
    if (std::ranges::contains(roles, method->role)) configs.push_back({method->id});
  }
  return configs;
}

std::vector<MethodConfig> select_default_methods(const BackendRegistry& registry,
                                                 const OperationDescriptor& operation) {
  return select_by_roles(registry, operation,
                         {MethodRole::baseline, MethodRole::naive, MethodRole::tuned, MethodRole::user});
}

std::vector<MethodConfig> select_sweep_methods(const BackendRegistry& registry, const OperationDescriptor& operation) {
  // A plugin's kernel can be slower on the CPU than its plain loop, which the verdict must then use.
  if (operation.plugin_file != nullptr)
    return select_by_roles(registry, operation, {MethodRole::baseline, MethodRole::tuned, MethodRole::user});
  return select_by_roles(registry, operation, {MethodRole::tuned, MethodRole::user});
}

std::vector<MethodConfig> apply_transfer(const BackendRegistry& registry, const std::vector<MethodConfig>& configs,
                                         Transfer requested) {
  std::vector<MethodConfig> distinct_configs;
  for (MethodConfig config : configs) {
    if (requested != Transfer::automatic) config.transfer = requested;
    // The host has nothing to move, so its rows keep their results whatever the mode.
    const BackendDescriptor* backend = registry.find_backend(config.method);
    if (backend != nullptr && backend->is_host) config.transfer = Transfer::automatic;
    if (!std::ranges::contains(distinct_configs, config)) distinct_configs.push_back(config);
  }
  return distinct_configs;
}

Transfer get_preset_transfer(const Preset* preset, std::string_view method, Transfer requested) {
  if (preset == nullptr || requested != Transfer::automatic) return requested;
  const auto found = std::ranges::find(preset->methods, method, &MethodConfig::method);
  return found != preset->methods.end() ? found->transfer : requested;
}

}  // namespace gpuworth
