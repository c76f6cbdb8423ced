#pragma once

#include "backends/gpu/gpu_device.h"
#include "backends/portable/pass_list.h"
#include "core/backend/method_table.h"

/// Methods whose kernels are written once in the kernel language, for every backend's table.
namespace gpuworth::portable {

/// It must outlive the methods that are made from it.
struct PortableKernel {
  const OperationDescriptor* operation;
  std::function<void(PassList& passes)> add_passes;
  std::string_view name = "portable";  ///< The method's id is "backend/name".
  MethodRole role = MethodRole::step;
  std::string_view description{};  ///< The default says that the kernel is written once.
  std::string source_path{};       ///< The default is backends/portable/<operation>_<name>.h.
};

extern const PortableKernel portable_add;
extern const PortableKernel portable_matmul;
extern const PortableKernel portable_tiled_matmul;

/// Runs the passes on the CPU's threads. As on a GPU, plans and scratch arrays are made once for a set of operands.
class HostPassRunner {
 public:
  explicit HostPassRunner(const PortableKernel& kernel) : kernel_(&kernel) {}
  void run_passes(const Shape& shape, const Operands& operands);

 private:
  class BoundPasses;

  const PortableKernel* kernel_;
  /// A run has one set of operands, or up to four if its steps pass on state.
  std::vector<std::shared_ptr<const BoundPasses>> bindings_;
};

/// `backend_kernel` is the `MethodDescriptor::kernel`, which uses a `HostPassRunner`.
MethodDescriptor& add_host_method(MethodTable& table, const PortableKernel& kernel, std::any backend_kernel);
/// For a backend whose devices compile `dialect`.
MethodDescriptor& add_gpu_method(MethodTable& table, const PortableKernel& kernel, Dialect dialect);

}  // namespace gpuworth::portable
