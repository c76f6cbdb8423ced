#pragma once

#include <span>

#include "core/backend/backend_descriptor.h"

namespace gpuworth {

/// A classic GPU program: its problems, and the methods that show its point.
struct Preset {
  std::string name;
  std::string description;
  std::vector<Problem> problems;
  std::vector<MethodConfig> methods;
  GlApi gl_api = GlApi::core;
};

/// Every operation, backend, method and preset that the program has. All front ends iterate it, in its order.
class BackendRegistry {
 public:
  /// `operation` must outlive the registry. The first one is the default.
  void add_operation(const OperationDescriptor& operation) { operations_.push_back(&operation); }
  /// `auto` prefers earlier backends.
  void add_backend(BackendDescriptor backend) { backends_.push_back(std::move(backend)); }
  /// Gives a registered backend one more method.
  void add_method(std::string_view backend_name, MethodDescriptor method);
  void add_preset(Preset preset) { presets_.push_back(std::move(preset)); }

  [[nodiscard]] Operations get_operations() const { return operations_; }
  [[nodiscard]] std::span<const BackendDescriptor> get_backends() const { return backends_; }
  [[nodiscard]] std::span<const Preset> get_presets() const { return presets_; }

  /// The operation that opens an image, or a matrix, when the user names none.
  [[nodiscard]] const OperationDescriptor& get_default_operation(bool for_images) const;
  /// Throws `InputError` if there is none.
  [[nodiscard]] const Preset& get_preset(std::string_view name) const;

  /// `id` is a backend's name, or the id of one of its methods or devices. May be null.
  [[nodiscard]] const BackendDescriptor* find_backend(std::string_view id) const;
  /// The same, but throws `InputError` if there is none.
  [[nodiscard]] const BackendDescriptor& get_backend(std::string_view id) const;
  [[nodiscard]] const BackendDescriptor& get_host_backend() const;

  [[nodiscard]] std::vector<const MethodDescriptor*> get_methods(const OperationDescriptor& operation) const;
  /// May be null.
  [[nodiscard]] const MethodDescriptor* find_method(const OperationDescriptor& operation, std::string_view id) const;
  /// Throws `InputError`, with the nearest spelling, unless `id` is `auto_method` or one of the operation's methods.
  void require_method(const OperationDescriptor& operation, std::string_view id) const;

 private:
  std::vector<const OperationDescriptor*> operations_;
  std::vector<BackendDescriptor> backends_;
  std::vector<Preset> presets_;
};

/// The backend's `MethodRole::tuned` method for the operation. May be null.
const MethodDescriptor* find_tuned_method(const BackendDescriptor& backend, const OperationDescriptor& operation);

}  // namespace gpuworth
