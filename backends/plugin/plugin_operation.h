#pragma once

#include <map>

#include "backends/plugin/loop_verifier.h"
#include "backends/portable/portable_methods.h"
#include "core/backend/backend_registry.h"
#include "gpuworth/plugin.h"

namespace gpuworth {

/// One operation of a plugin. Its address does not change when the plugin is reloaded.
class PluginOperation : public OperationDescriptor {
 public:
  PluginOperation(const PluginFile& file, plugin::internal::Definition definition);
  PluginOperation(const PluginOperation&) = delete;
  PluginOperation& operator=(const PluginOperation&) = delete;

  /// `definition` has the same name. It has no code in a process that must not run any: see plugin_process.h.
  void set_definition(plugin::internal::Definition definition);
  /// Adds the loop to the host's backend, and the kernel to every backend that can run the kernel language.
  void register_methods(BackendRegistry& registry);

  [[nodiscard]] const plugin::internal::Signature& get_signature() const { return definition_.signature; }
  void run_loop(const Shape& shape, const Operands& operands) const;
  [[nodiscard]] LoopVerifier& get_verifier() const { return verifier_; }

 private:
  [[nodiscard]] bool has_code() const { return static_cast<bool>(definition_.run_loop); }
  void add_passes(portable::PassList& passes) const;
  void add_host_methods(MethodTable& table);
  void add_gpu_method(MethodTable& table, Dialect dialect);
  const std::string& get_generated_source(const std::string& method_id, ElementType type);

  std::string name_;
  plugin::internal::Definition definition_;
  portable::PortableKernel kernel_;
  mutable LoopVerifier verifier_;
  std::map<std::pair<std::string, ElementType>, std::string> generated_sources_;
};

/// `shape.operation` is a plugin's.
inline const PluginOperation& get_plugin_operation(const Shape& shape) {
  return static_cast<const PluginOperation&>(*shape.operation);
}

}  // namespace gpuworth
