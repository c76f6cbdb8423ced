#include <fcntl.h>
#include <fmt/format.h>

#include "app/cli/commands/commands.h"
#include "app/cli/terminal/terminal.h"
#include "backends/plugin/plugin_module.h"
#include "core/base/embedded.h"
#include "core/base/file.h"

namespace gpuworth {
namespace {

std::string_view get_kernel_extension(const BackendRegistry& registry, std::string_view backend_name) {
  std::vector<std::string_view> names;
  for (const BackendDescriptor* backend : get_kernel_backends(registry)) {
    if (backend->name == backend_name) return backend->kernel_extension;
    names.push_back(backend->name);
  }
  throw InputError("--backend is one of {}, not '{}'", fmt::join(names, ", "), backend_name);
}

void create_new_file(const std::string& path, std::string_view contents) {
  require_writable(path);
  // Creating the file first leaves no moment in which another could be overwritten.
  if (Descriptor(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL, 0666)).get() < 0) {
    throw InputError(
        "cannot write {}: {}", path,
        errno == EEXIST ? "it is there already, and is left as it is" : std::generic_category().message(errno));
  }
  try {
    write_file(path, contents);
  } catch (const std::runtime_error&) {
    std::filesystem::remove(path);
    throw;
  }
}

void replace_placeholder(std::string& text, std::string_view placeholder, std::string_view value) {
  for (size_t position = 0; (position = text.find(placeholder, position)) != std::string::npos;
       position += value.size())
    text.replace(position, placeholder.size(), value);
}

}  // namespace

ExitCode new_plugin_command(const Options& options) {
  const std::string path = options.out_path.value_or("");
  if (options.new_kernel_backend) throw InputError("a plugin runs on every backend, so it takes no --backend");
  if (!is_plugin_source_path(path)) throw InputError("a plugin ends in .cpp, and {} does not", path);
  const std::string name = make_operation_name(std::filesystem::path(path).stem().string());
  if (name.empty()) throw InputError("the operation is named after {}, whose name needs a letter from a to z", path);
  if (find_operation(options.registry->get_operations(), name) != nullptr)
    throw InputError("the operation is named after its file, and {0} is built in: try my_{0}.cpp", name);
  std::string source(embedded_file("assets/plugins/template.cpp"));
  replace_placeholder(source, "OPERATION_NAME", name);
  create_new_file(path, source);
  notice(fmt::format("wrote {0}; for its verdict, run `gpuworth sweep {1} --plugin {0}`", path, name));
  return ExitCode::success;
}

ExitCode new_command(const Options& options) {
  if (!options.new_kernel_backend) throw InputError("--backend is required (see --help)");
  const std::string& backend = *options.new_kernel_backend;
  const std::string path = options.out_path.value_or("");
  const std::string_view extension = get_kernel_extension(*options.registry, backend);
  if (lower_case_extension(path) != extension)
    throw InputError("a kernel for {} ends in {}, and {} does not", backend, extension, path);
  const std::string_view operation = options.get_problem().operation->name;
  const std::string template_path = fmt::format("assets/kernels/{}{}", operation, extension);
  if (!is_embedded(template_path)) throw InputError("{} has no kernel template for {}", operation, backend);
  create_new_file(path, embedded_file(template_path));
  notice(fmt::format(
      "wrote {0}; to edit it live, pass it to `gpuworth {1} --kernel`, and to check it, to `gpuworth run {1} --kernel`",
      path, operation));
  return ExitCode::success;
}

}  // namespace gpuworth
