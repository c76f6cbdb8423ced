#pragma once

#include "core/backend/backend_registry.h"
#include "core/backend/kernel_includes.h"

/// Kernels from the files that the user names. docs/kernels.md describes such a file.
namespace gpuworth {

struct UserKernel {
  std::string id;  ///< "user/NAME".
  std::string path;
  std::string backend;
  const OperationDescriptor* operation = nullptr;
  std::string source;         ///< The file's own text.
  ExpandedSource expanded{};  ///< What is compiled.
  std::string read_error{};   ///< Why the file cannot be compiled at all. It becomes the reason of a failed row.

  /// Its file, and those that it includes.
  [[nodiscard]] std::vector<std::string> get_input_paths() const;
  bool operator==(const UserKernel&) const = default;
};

/// `operation` is the problem's or, if null, the one that most of the files declare. A file that is unreadable, or is
/// for another operation, gets a `read_error`. Throws `InputError` for an unknown extension or if there is no
/// operation.
std::vector<UserKernel> read_user_kernels(const BackendRegistry& registry, const std::vector<std::string>& paths,
                                          const OperationDescriptor* operation);

MethodDescriptor describe_user_kernel(const UserKernel& kernel);

/// The backends that compile users' kernels.
std::vector<const BackendDescriptor*> get_kernel_backends(const BackendRegistry& registry);
bool has_kernel_extension(const BackendRegistry& registry, const std::string& path);

}  // namespace gpuworth
