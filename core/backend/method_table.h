#pragma once

#include <fmt/core.h>

#include <algorithm>

#include "core/backend/method_descriptor.h"

namespace gpuworth {

/// Builds a backend's list of methods, deriving ids and source paths from names.
class MethodTable {
 public:
  /// Method `register-tiled` of matmul has its source in `source_directory`/matmul_register_tiled`source_extension`.
  MethodTable(std::string_view backend, std::string_view source_directory, std::string_view source_extension)
      : backend_(backend), source_directory_(source_directory), source_extension_(source_extension) {}

  /// The reference, through which optional fields are set, lasts until the next call.
  MethodDescriptor& add(const OperationDescriptor& operation, std::string_view name, MethodRole role,
                        std::string_view description, std::any kernel) {
    std::string stem = fmt::format("{}_{}", operation.name, name);
    std::ranges::replace(stem, '-', '_');
    return methods_.emplace_back(MethodDescriptor{&operation, fmt::format("{}/{}", backend_, name), role, description,
                                                  get_source_path(stem), std::move(kernel)});
  }

  [[nodiscard]] std::string get_source_path(std::string_view stem) const {
    return fmt::format("{}/{}{}", source_directory_, stem, source_extension_);
  }
  std::vector<MethodDescriptor> take_methods() { return std::move(methods_); }

 private:
  std::string_view backend_;
  std::string_view source_directory_;
  std::string_view source_extension_;
  std::vector<MethodDescriptor> methods_;
};

}  // namespace gpuworth
