#include <toml++/toml.h>

#include <filesystem>
#include <sstream>

#include "app/presentation/presentation.h"
#include "app/presentation/presentation_limits.h"
#include "core/base/file.h"

namespace gpuworth {
namespace {

/// In a fixed order, and only the keys that say something.
std::string to_toml(const Scene& scene) {
  std::ostringstream text;
  const auto write = [&](const char* key, auto value, bool says_something = true) {
    if (says_something)
      text << toml::toml_formatter(toml::table{{key, value}},
                                   toml::format_flags::allow_unicode_strings | toml::format_flags::indentation)
           << '\n';
  };
  const Problem& problem = scene.problem;
  toml::array files;
  for (const std::string& file : problem.files) files.push_back(std::filesystem::absolute(file).string());
  toml::array methods;
  for (const MethodConfig& config : scene.methods) methods.push_back(to_string(config));

  text << "[[scene]]\n";
  write("caption", scene.caption);
  write("note", scene.note, !scene.note.empty());
  write("problem", problem.operation->name);
  write("files", files, !files.empty());
  const auto& [header, columns, decimal_mark] = problem.table_options;
  if (header) write("header", name_of(*header));
  if (columns) write("columns", format_column_range(*columns));
  if (decimal_mark != 0) write("decimal", std::string(1, decimal_mark));
  if (problem.size) write("size", format_size(*problem.size));
  write("type", name_of(problem.type.value_or(ElementType::f32)), problem.type.has_value());
  write("batch", static_cast<int64_t>(problem.batch), problem.batch > 1);
  write("seed", static_cast<int64_t>(problem.seed & INT64_MAX), problem.seed != Problem{}.seed);
  write("methods", methods);
  write("select", to_string(scene.selected), scene.selected.method != auto_method);
  write("beside", to_string(scene.beside.value_or(MethodConfig{})), scene.beside.has_value());
  write("view", name_of(scene.page));
  write("time", name_of(scene.metric));
  write("operations", static_cast<int64_t>(scene.operations_per_upload), scene.operations_per_upload > 1);
  write("guess", true, scene.is_a_guess);
  write("duration", scene.duration.count());
  return text.str();
}

}  // namespace

void append_scene(const std::string& path, const Scene& scene) {
  std::string text = "format = 1\n";
  if (std::error_code ignored; std::filesystem::exists(path, ignored) && !std::filesystem::is_empty(path, ignored)) {
    const InputFile file(path);
    text = file.head(max_presentation_bytes + 1);
  }
  text += '\n' + to_toml(scene);
  require_presentation_within_limits(path, text);
  write_file(path, text);
}

}  // namespace gpuworth
