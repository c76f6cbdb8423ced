#include "backends/plugin/plugin_module.h"

#include "backends/plugin/plugin_library.h"
#include "backends/plugin/plugin_operation.h"
#include "core/backend/compiler_log.h"
#include "core/base/error.h"
#include "core/base/file.h"

namespace gpuworth {
namespace {

constexpr size_t max_operation_name_length = 32;

/// "mine.cpp:12: message" for each error, which editors can jump to.
std::string format_plugin_errors(const std::string& path, const std::string& errors) {
  const std::vector<Diagnostic> diagnostics = parse_diagnostics(errors);
  if (diagnostics.front().line == 0) return fmt::format("{}: {}", path, errors);
  std::string text = path + " does not compile:";
  for (const auto& [line, message] : diagnostics) text += fmt::format("\n{}:{}: error: {}", path, line, message);
  return text;
}

}  // namespace

PluginModule::PluginModule(std::string path, PluginBuild build, bool runs_in_process)
    : file_{std::move(path), build.source, {}, build.library_path},
      build_(std::move(build)),
      loads_code_(runs_in_process) {
  if (!build_.errors.empty()) throw InputError("{}", format_plugin_errors(file_.path, build_.errors));
  for (auto& definition : load_definitions()) operations_.emplace_back(file_, std::move(definition));
}

PluginModule::PluginModule(const std::string& library_path)
    : file_{library_path, {}, {}, library_path}, loads_code_(true) {
  for (auto& definition : load_definitions()) operations_.emplace_back(file_, std::move(definition));
}

PluginModule::~PluginModule() = default;

std::deque<plugin::internal::Definition> PluginModule::load_definitions() const {
  if (loads_code_) return load_plugin_library(file_.library_path);
  std::deque<plugin::internal::Definition> definitions;
  for (const plugin::internal::Signature& signature : build_.signatures) definitions.push_back({signature});
  return definitions;
}

void PluginModule::register_operations(BackendRegistry& registry) {
  for (PluginOperation& operation : operations_) {
    if (find_operation(registry.get_operations(), operation.name) != nullptr)
      throw InputError("{}: there is already an operation named {}: rename yours", file_.path, operation.name);
    registry.add_operation(operation);
    operation.register_methods(registry);
  }
}

bool PluginModule::accept_source(const PluginBuild& build, bool has_recorded_results) {
  file_.source = build.source;
  file_.compile_errors = build.errors;
  const auto has_changed = [&](auto field) {
    return build.errors.empty() && !std::ranges::equal(build.signatures, build_.signatures, {}, field, field);
  };
  if (has_recorded_results && has_changed(&plugin::internal::Signature::arrays))
    file_.compile_errors = "the arrays changed, and a scene replays results of the previous ones: restart gpuworth";
  if (has_changed(&plugin::internal::Signature::name))
    file_.compile_errors = "an operation was added, removed or renamed: restart gpuworth";
  return file_.compile_errors.empty() && build.key != build_.key;
}

bool PluginModule::reload(PluginBuild build) {
  build_ = std::move(build);
  file_.library_path = build_.library_path;
  std::deque<plugin::internal::Definition> definitions = load_definitions();
  bool has_new_arrays = false;
  size_t index = 0;
  for (PluginOperation& operation : operations_) {
    const std::pair previous(operation.get_signature().arrays, operation.dimension_count);
    operation.set_definition(std::move(definitions.at(index++)));
    has_new_arrays |= previous != std::pair(operation.get_signature().arrays, operation.dimension_count);
  }
  return has_new_arrays;
}

bool is_plugin_source_path(const std::string& path) {
  return std::ranges::contains(name_list(".cpp", ".cc", ".cxx"), lower_case_extension(path));
}

std::string make_operation_name(std::string_view text) {
  const auto is_letter = [](char character) { return (character | ' ') >= 'a' && (character | ' ') <= 'z'; };
  std::string name(std::ranges::find_if(text, is_letter), text.end());
  for (char& character : name) {
    if (!is_letter(character) && (character < '0' || character > '9') && character != '-') character = '_';
  }
  return name.substr(0, max_operation_name_length);
}

}  // namespace gpuworth
