#include "app/session/measurement_request.h"

#include "core/backend/method_selection.h"

namespace gpuworth {

std::vector<MethodConfig> select_rows(const MeasurementRequest& request, const BackendRegistry& registry) {
  const OperationDescriptor& operation = *request.problem.operation;
  const bool uses_own_methods = !request.methods.empty() && !request.shows_all_methods;
  std::vector<MethodConfig> rows = uses_own_methods ? request.methods : std::vector<MethodConfig>();
  const std::vector<MethodConfig> default_methods = select_default_methods(registry, operation);
  for (const MethodDescriptor* method : registry.get_methods(operation)) {
    const MethodConfig row{method->id};
    const bool is_shown = row.method == request.selected.method || request.shows_all_methods ||
                          (!uses_own_methods && contains_method(default_methods, row));
    if (is_shown && !contains_method(rows, row)) rows.push_back(row);
  }
  return apply_transfer(registry, rows, request.transfer);
}

std::vector<MethodConfig> select_sweep_rows(const MeasurementRequest& request, const BackendRegistry& registry) {
  return apply_transfer(
      registry, request.methods.empty() ? select_sweep_methods(registry, *request.problem.operation) : request.methods,
      request.transfer);
}

}  // namespace gpuworth
