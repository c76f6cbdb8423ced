#include "core/backend/backend_registry.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/error.h"
#include "core/base/text.h"

namespace gpuworth {

void BackendRegistry::add_method(std::string_view backend_name, MethodDescriptor method) {
  backends_.at(&get_backend(backend_name) - backends_.data()).methods.push_back(std::move(method));
}

const OperationDescriptor& BackendRegistry::get_default_operation(bool for_images) const {
  const auto found = std::ranges::find_if(operations_, [&](const OperationDescriptor* operation) {
    return operation->is_default_for_files && operation->reads_images() == for_images;
  });
  return found != operations_.end() ? **found : *operations_.front();
}

const Preset& BackendRegistry::get_preset(std::string_view name) const {
  const auto found = std::ranges::find(presets_, name, &Preset::name);
  if (found != presets_.end()) return *found;
  std::vector<std::string_view> names;
  names.reserve(presets_.size());
  for (const Preset& preset : presets_) names.emplace_back(preset.name);
  throw InputError("there is no preset '{}'; there are {}", name, fmt::join(names, ", "));
}

const BackendDescriptor* BackendRegistry::find_backend(std::string_view id) const {
  const auto found = std::ranges::find(backends_, get_backend_name(id), &BackendDescriptor::name);
  return found == backends_.end() ? nullptr : &*found;
}

const BackendDescriptor& BackendRegistry::get_backend(std::string_view id) const {
  if (const BackendDescriptor* backend = find_backend(id)) return *backend;
  throw InputError("'{}' belongs to no backend: see `gpuworth list`", id);
}

const BackendDescriptor& BackendRegistry::get_host_backend() const {
  const auto found = std::ranges::find_if(backends_, &BackendDescriptor::is_host);
  if (found == backends_.end()) throw std::logic_error("no registered backend has is_host set");
  return *found;
}

std::vector<const MethodDescriptor*> BackendRegistry::get_methods(const OperationDescriptor& operation) const {
  std::vector<const MethodDescriptor*> methods;
  for (const BackendDescriptor& backend : backends_) {
    for (const MethodDescriptor& method : backend.methods) {
      if (method.operation == &operation) methods.push_back(&method);
    }
  }
  return methods;
}

const MethodDescriptor* BackendRegistry::find_method(const OperationDescriptor& operation, std::string_view id) const {
  const auto methods = get_methods(operation);
  const auto found = std::ranges::find(methods, id, &MethodDescriptor::id);
  return found == methods.end() ? nullptr : *found;
}

void BackendRegistry::require_method(const OperationDescriptor& operation, std::string_view id) const {
  if (id == auto_method || find_method(operation, id) != nullptr) return;
  std::vector<std::string_view> ids;
  for (const MethodDescriptor* method : get_methods(operation)) ids.emplace_back(method->id);
  if (const std::string suggestion = format_suggestion(id, ids); !suggestion.empty())
    throw InputError("{} has no method '{}'{}", operation.name, id, suggestion);
  throw InputError("{} has no method '{}'; it has {}", operation.name, id, fmt::join(ids, ", "));
}

const MethodDescriptor* find_tuned_method(const BackendDescriptor& backend, const OperationDescriptor& operation) {
  const auto found = std::ranges::find_if(backend.methods, [&](const MethodDescriptor& method) {
    return method.operation == &operation && method.role == MethodRole::tuned;
  });
  return found == backend.methods.end() ? nullptr : &*found;
}

}  // namespace gpuworth
