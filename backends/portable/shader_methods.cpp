#include "backends/portable/shader_methods.h"

#include "backends/gpu/method_descriptions.h"
#include "backends/gpu/tuned_binder.h"
#include "backends/portable/operation_kernels.h"
#include "core/base/embedded.h"
#include "core/operations/add/add.h"
#include "core/operations/flip/flip.h"
#include "core/operations/matmul/matmul.h"

namespace gpuworth::gpu {

void add_shader_methods(MethodTable& table, const ShaderMethodOptions& options) {
  using enum MethodRole;
  // A shader method's kernel variant begins with the name of the file that its planner chose.
  const auto add_method = [&](const OperationDescriptor& operation, std::string_view name, MethodRole role,
                              std::string_view text, Planner plan,
                              std::initializer_list<const char*> variants = {}) -> MethodDescriptor& {
    MethodDescriptor& method = table.add(operation, name, role, text, make_shader_binder(plan));
    for (const char* variant : variants) {
      if (const std::string path = table.get_source_path(variant); is_embedded(path))
        method.variants.push_back({variant, path});
    }
    return method;
  };

  add_method(flip_operation, "naive", naive, description::flip_naive, plan_flip_naive);
  add_method(flip_operation, "tuned", tuned, description::flip_tuned, options.plan_flip_tuned, {"flip_for_cpu"});

  add_method(add_operation, "naive", naive, description::add_naive, plan_add_naive);
  portable::add_gpu_method(table, portable::portable_add, options.dialect);
  add_method(add_operation, "tuned", tuned, description::add_tuned, options.plan_add_tuned, {"add_for_cpu"});

  const OperationDescriptor& matmul = matmul_operation;
  add_method(matmul, "naive", naive, description::matmul_naive, plan_matmul_naive);
  portable::add_gpu_method(table, portable::portable_matmul, options.dialect);
  if (options.add_early_matmul_methods != nullptr) options.add_early_matmul_methods(table);
  add_method(matmul, "coalesced", step, description::matmul_coalesced, plan_matmul_coalesced);
  add_method(matmul, "tiled", step, description::matmul_tiled, plan_matmul_tiled);
  portable::add_gpu_method(table, portable::portable_tiled_matmul, options.dialect);
  add_method(matmul, "register-tiled", step, description::matmul_register_tiled, plan_matmul_register_tiled);
  MethodDescriptor& fastest = add_method(matmul, "tuned", tuned, description::matmul_tuned, options.plan_matmul_tuned,
                                         {"matmul_4x4", "matmul_coalesced", "matmul_for_cpu"});
  fastest.source_path = table.get_source_path("matmul_register_tiled");
  fastest.kernel = make_tuned_binder(options.plan_matmul_tuned, options.list_matmul_variants);

  for (const auto& kernel : portable::get_naive_kernels()) portable::add_gpu_method(table, kernel, options.dialect);
  for (const auto& kernel : portable::get_tuned_kernels()) portable::add_gpu_method(table, kernel, options.dialect);
}

}  // namespace gpuworth::gpu
