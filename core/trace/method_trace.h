#pragma once

#include <expected>
#include <memory>

#include "core/backend/backend_registry.h"
#include "core/trace/simulator.h"

namespace gpuworth {

/// One method's kernels, traced on one shape.
struct MethodTrace {
  std::string method;
  Shape shape;
  KernelTrace kernel;
};
using SharedTrace = std::shared_ptr<const MethodTrace>;

/// The backend whose methods can be traced. May be null.
const BackendDescriptor* find_traceable_backend(const BackendRegistry& registry);

/// The method `id` itself if it can be traced, or else its counterpart: the method of the same name in the traceable
/// backend. The error says why there is neither.
std::expected<const MethodDescriptor*, std::string> find_traceable_method(const BackendRegistry& registry,
                                                                          const OperationDescriptor& operation,
                                                                          std::string_view id);

/// `method` is one of the traceable backend's. Throws `MethodError` if there is no trace, and `Cancelled`.
MethodTrace trace_method(const BackendRegistry& registry, const MethodDescriptor& method, const Shape& shape,
                         const SimulationCancellation& is_cancelled = {});

}  // namespace gpuworth
