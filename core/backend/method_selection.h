#pragma once

#include <initializer_list>

#include "core/backend/backend_registry.h"

/// Choosing the rows of a benchmark. Rows come in the registry's order.
namespace gpuworth {

/// The operation's methods that any of the ids or globs matches.
std::vector<MethodConfig> select_by_patterns(const BackendRegistry& registry, const OperationDescriptor& operation,
                                             const std::vector<std::string>& patterns);
std::vector<MethodConfig> select_by_roles(const BackendRegistry& registry, const OperationDescriptor& operation,
                                          std::initializer_list<MethodRole> roles);

/// The simplest and the fastest method of each backend, and users' kernels.
std::vector<MethodConfig> select_default_methods(const BackendRegistry& registry, const OperationDescriptor& operation);
/// The fastest method of each backend, and users' kernels.
std::vector<MethodConfig> select_sweep_methods(const BackendRegistry& registry, const OperationDescriptor& operation);

/// Gives every row the `requested` transfer mode, unless that is `automatic`, and drops the duplicates.
std::vector<MethodConfig> apply_transfer(const BackendRegistry& registry, const std::vector<MethodConfig>& configs,
                                         Transfer requested);
/// The `requested` transfer mode or, if that is `automatic`, the method's in `preset`, which may be null.
Transfer get_preset_transfer(const Preset* preset, std::string_view method, Transfer requested);

}  // namespace gpuworth
