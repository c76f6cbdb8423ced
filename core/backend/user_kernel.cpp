#include "core/backend/user_kernel.h"

#include <algorithm>
#include <map>
#include <set>

#include "core/backend/launch_directive.h"
#include "core/base/error.h"
#include "core/base/file.h"
#include "core/base/text.h"

namespace gpuworth {
namespace fs = std::filesystem;
namespace {

/// Without control characters, and those that have a meaning in a method's id or in a glob.
std::string make_kernel_id(std::string name) {
  const auto is_reserved = [](unsigned char letter) {
    return letter <= ' ' || letter == '\x7f' || std::string_view("*?[]\\:{}").contains(static_cast<char>(letter));
  };
  std::ranges::replace_if(name, is_reserved, '-');
  return make_user_method_id(name);
}

/// The files' names or, if two have the same one, their paths below the directory that contains them all.
std::vector<fs::path> get_distinct_names(const std::vector<UserKernel>& kernels) {
  std::vector<fs::path> names;
  names.reserve(kernels.size());
  for (const UserKernel& kernel : kernels) names.push_back(fs::path(kernel.path).filename());
  if (std::set(names.begin(), names.end()).size() == names.size()) return names;

  std::ranges::transform(kernels, names.begin(),
                         [](const UserKernel& kernel) { return fs::absolute(kernel.path).lexically_normal(); });
  fs::path common_directory = names.front().parent_path();
  for (const fs::path& name : names) {
    while (*name.lexically_relative(common_directory).begin() == "..")
      common_directory = common_directory.parent_path();
  }
  for (fs::path& name : names) name = name.lexically_relative(common_directory);
  return names;
}

void assign_kernel_ids(std::vector<UserKernel>& kernels) {
  const std::vector<fs::path> names = get_distinct_names(kernels);
  const auto remove_extension = [](fs::path name) { return name.replace_extension(); };
  std::map<fs::path, size_t> stem_counts;
  for (const fs::path& name : names) ++stem_counts[remove_extension(name)];
  std::set<std::string> ids;
  for (size_t index = 0; index < kernels.size(); ++index) {
    const fs::path stem = remove_extension(names[index]);
    const std::string base_id = make_kernel_id(stem_counts[stem] > 1 ? names[index] : stem);
    std::string& id = kernels[index].id = base_id;
    // "Ann Lee" and "Ann-Lee" have the same base id.
    for (size_t suffix = 2; !ids.insert(id).second; ++suffix) id = fmt::format("{}-{}", base_id, suffix);
  }
}

const BackendDescriptor& find_backend_by_extension(const BackendRegistry& registry, const fs::path& path) {
  std::vector<std::string> descriptions;
  for (const BackendDescriptor* backend : get_kernel_backends(registry)) {
    if (backend->kernel_extension == lower_case_extension(path)) return *backend;
    descriptions.push_back(fmt::format("{} ({})", backend->kernel_extension, backend->name));
  }
  throw InputError("{}: a kernel's file ends in {}", path.string(),
                   join_words(std::vector<std::string_view>(descriptions.begin(), descriptions.end()), "or"));
}

/// Without an id. Its operation is the one that it declares, if any.
UserKernel read_user_kernel(const BackendRegistry& registry, const std::string& path, bool requires_valid_directive) {
  UserKernel kernel{"", path, std::string(find_backend_by_extension(registry, path).name), nullptr, ""};
  try {
    kernel.source = read_kernel_source(path);
    kernel.expanded = expand_includes(path, kernel.source);
    if (const auto name = parse_launch_directive(kernel.source, registry.get_operations()).operation_name)
      kernel.operation = find_operation(registry.get_operations(), *name);
  } catch (const InputError& error) {
    kernel.read_error = error.what();
  } catch (const MethodError& error) {
    // Otherwise it is reported as a compile error, which the next save can fix.
    if (requires_valid_directive) kernel.read_error = fmt::format("{}: {}", path, error.what());
  }
  return kernel;
}

const OperationDescriptor* find_most_declared_operation(Operations operations, const std::vector<UserKernel>& kernels) {
  const auto count_declarations = [&](const UserKernel& kernel) {
    return kernel.operation == nullptr ? 0 : std::ranges::count(kernels, kernel.operation, &UserKernel::operation);
  };
  const UserKernel& kernel = *std::ranges::max_element(kernels, {}, count_declarations);
  if (kernel.operation != nullptr) return kernel.operation;
  if (!kernel.read_error.empty()) throw InputError("{}", kernel.read_error);
  throw InputError("say what {} computes: put {} before it", kernel.path, format_operation_names(operations));
}

}  // namespace

std::vector<std::string> UserKernel::get_input_paths() const {
  std::vector<std::string> paths = expanded.included_paths;
  paths.push_back(path);
  return paths;
}

std::vector<UserKernel> read_user_kernels(const BackendRegistry& registry, const std::vector<std::string>& paths,
                                          const OperationDescriptor* operation) {
  std::vector<UserKernel> kernels;
  std::set<fs::path> seen_paths;
  for (const std::string& path : paths) {
    if (path.empty() || seen_paths.insert(fs::absolute(path).lexically_normal()).second)
      kernels.push_back(read_user_kernel(registry, path, operation == nullptr));
  }
  if (kernels.empty()) return kernels;
  assign_kernel_ids(kernels);
  if (operation == nullptr) operation = find_most_declared_operation(registry.get_operations(), kernels);
  for (UserKernel& kernel : kernels) {
    if (kernel.operation != nullptr && kernel.operation != operation) {
      kernel.read_error =
          fmt::format("{} is a kernel for {}, not {}", kernel.path, kernel.operation->name, operation->name);
    }
    kernel.operation = operation;
  }
  return kernels;
}

MethodDescriptor describe_user_kernel(const UserKernel& kernel) {
  return {.operation = kernel.operation,
          .id = kernel.id,
          .role = MethodRole::user,
          .description = "Your own kernel. Save its file, and it is tried again.",
          .user_source = kernel.expanded.text,
          .user_source_map = kernel.expanded.map};
}

std::vector<const BackendDescriptor*> get_kernel_backends(const BackendRegistry& registry) {
  std::vector<const BackendDescriptor*> backends;
  for (const BackendDescriptor& backend : registry.get_backends()) {
    if (!backend.kernel_extension.empty()) backends.push_back(&backend);
  }
  return backends;
}

bool has_kernel_extension(const BackendRegistry& registry, const std::string& path) {
  return std::ranges::contains(get_kernel_backends(registry), lower_case_extension(path),
                               &BackendDescriptor::kernel_extension);
}

}  // namespace gpuworth
