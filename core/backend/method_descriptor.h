#pragma once

#include <any>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/backend/device.h"
#include "core/backend/launch_recording.h"
#include "core/backend/source_map.h"
#include "core/operations/operation_descriptor.h"

namespace gpuworth {

enum class MethodRole {
  baseline,  ///< Speed-ups are relative to it.
  naive,     ///< The obvious code for its backend.
  step,      ///< One optimization step between naive and tuned.
  tuned,     ///< Its backend's fastest: what `auto`, sweeps and `doctor` run.
  vendor,    ///< A vendor's library. It compiles in its first run, which the timeout therefore spares.
  user,      ///< A kernel from --kernel.
};

/// One of the kernels that a method chooses among.
struct KernelVariant {
  std::string name;  ///< A result's `route` is this, followed by any details.
  std::string source_path;
  bool uses_tensor_cores = false;
};

/// Every fact about one way to run one operation.
struct MethodDescriptor {
  const OperationDescriptor* operation = nullptr;
  std::string id;  ///< "backend/name".
  MethodRole role = MethodRole::step;
  std::string_view description{};  ///< What it changes from the previous method, in a sentence.
  std::string source_path{};       ///< The embedded file that the Source view shows.
  /// What its backend's `Device` runs: a `cpu::Kernel`, a `gpu::Binder`, or a type of a new backend's own.
  std::any kernel{};

  std::vector<KernelVariant> variants{};
  std::optional<std::vector<ElementType>> element_types{};  ///< If not all of the operation's.
  /// For a method that needs an optional library: why it cannot run on this machine, or nothing.
  std::string (*get_unavailable_reason)() = nullptr;
  /// For a kernel that is written once: the source that its device compiles.
  std::function<std::string(ElementType)> generate_source{};
  std::optional<std::string> user_source{};  ///< Takes the place of `kernel`. Its includes are expanded.
  SourceMap user_source_map{};
  /// Optional: replaces the backend's `record_launches`, for a `kernel` that must not run in this process.
  std::function<LaunchRecording(const Shape&, const std::function<bool()>& is_cancelled)> record_launches{};

  [[nodiscard]] const std::vector<ElementType>& get_element_types() const {
    return element_types ? *element_types : operation->element_types;
  }
  /// The variant that a result's `kernel_variant` text names. May be null.
  [[nodiscard]] const KernelVariant* find_variant(std::string_view text) const;
};

/// Stands for the tuned method of the best device.
constexpr std::string_view auto_method = "auto";

/// The part of a method's id ("cuda/tuned") or a device's ("cuda:0") that names its backend.
constexpr std::string_view get_backend_name(std::string_view id) { return id.substr(0, id.find_first_of("/:")); }

/// Users' kernels have a namespace of their own, whatever backend runs them.
std::string make_user_method_id(std::string_view name);
bool is_user_method_id(std::string_view id);

/// A method and its transfer mode: one row of a benchmark.
struct MethodConfig {
  std::string method;
  Transfer transfer = Transfer::automatic;

  bool operator==(const MethodConfig&) const = default;
};

/// "cuda/tuned", or "cuda/tuned:pageable". Throws `InputError` for an unknown transfer mode.
MethodConfig parse_method_config(std::string_view text);
std::string to_string(const MethodConfig& config);
/// `Transfer::automatic` in `config` matches any transfer mode.
bool contains_method(const std::vector<MethodConfig>& configs, const MethodConfig& config);

}  // namespace gpuworth
