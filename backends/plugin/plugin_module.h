#pragma once

#include <list>

#include "backends/plugin/plugin_build.h"
#include "core/backend/backend_registry.h"

/// Operations from the files that the user names with --plugin. docs/plugins.md describes such a file.
namespace gpuworth {

class PluginOperation;

/// One plugin and its operations. It must outlive the registries that have them.
class PluginModule {
 public:
  /// In the parent, which runs the plugin's code only if `runs_in_process`. Throws `InputError` if `build` has errors.
  PluginModule(std::string path, PluginBuild build, bool runs_in_process);
  /// In a worker. It loads the library of a `PluginBuild`.
  explicit PluginModule(const std::string& library_path);
  PluginModule(const PluginModule&) = delete;
  PluginModule& operator=(const PluginModule&) = delete;
  ~PluginModule();

  /// Throws `InputError` if the registry has an operation of the same name.
  void register_operations(BackendRegistry& registry);

  [[nodiscard]] const PluginFile& get_file() const { return file_; }
  /// The build whose code is in use.
  [[nodiscard]] const PluginBuild& get_build() const { return build_; }
  /// Shows the source and errors of a newer build. Returns whether `reload` should follow: it has new, usable code.
  /// If `has_recorded_results`, which describe the present arrays, a build with other arrays is not usable.
  bool accept_source(const PluginBuild& build, bool has_recorded_results);
  /// No other thread may be using the operations. Returns whether any has other arrays or dimensions than before.
  bool reload(PluginBuild build);

 private:
  [[nodiscard]] std::deque<plugin::internal::Definition> load_definitions() const;

  PluginFile file_;
  PluginBuild build_;
  bool loads_code_;
  std::list<PluginOperation> operations_;
};

/// By its extension.
bool is_plugin_source_path(const std::string& path);
/// `text`, changed as little as possible to be a valid name. Empty if it has no ASCII letter.
std::string make_operation_name(std::string_view text);

}  // namespace gpuworth
