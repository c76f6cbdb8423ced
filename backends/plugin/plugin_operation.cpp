#include "backends/plugin/plugin_operation.h"

#include "backends/cpu/call.h"
#include "backends/plugin/plugin_process.h"
#include "backends/plugin/signature_descriptor.h"
#include "core/base/error.h"

namespace gpuworth {
namespace {

using plugin::internal::ArrayMemory;

class PassListAdapter final : public plugin::Passes {
 public:
  explicit PassListAdapter(portable::PassList& passes) : passes_(passes) {
    max_group_size = passes.get_limits().max_threads;
    max_shared_bytes = passes.get_limits().max_shared_bytes;
  }

 private:
  void add_call(portable::Call call) override { passes_.add_call(std::move(call)); }
  void* allocate_bytes(size_t byte_count) override { return passes_.allocate_scratch(byte_count).data; }

  portable::PassList& passes_;
};

}  // namespace

PluginOperation::PluginOperation(const PluginFile& file, plugin::internal::Definition definition)
    : name_(definition.signature.name),
      kernel_{this, [this](portable::PassList& passes) { add_passes(passes); }, "tuned", MethodRole::tuned} {
  name = title = name_;
  plugin_file = &file;
  runs_by_default = false;
  verify = [](const Shape& shape, const Operands& operands, Subnormals subnormals) {
    return get_plugin_operation(shape).get_verifier().verify(shape, operands, subnormals);
  };
  find_mismatches = [](const Shape& shape, const Operands& operands, Subnormals subnormals, size_t row,
                       const ColumnListener& on_mismatch) {
    get_plugin_operation(shape).get_verifier().find_mismatches(shape, operands, subnormals, row, on_mismatch);
  };
  set_definition(std::move(definition));
}

void PluginOperation::set_definition(plugin::internal::Definition definition) {
  definition_ = std::move(definition);
  apply_signature(*this);
  verifier_ = {};
  generated_sources_.clear();
}

void PluginOperation::run_loop(const Shape& shape, const Operands& operands) const {
  if (!has_code()) return query_loop_outputs(shape, operands);
  std::vector<ArrayMemory> arrays;
  arrays.reserve(get_signature().arrays.size());
  for (const auto* spans : {&operands.inputs, &operands.outputs}) {
    for (const std::span<std::byte> bytes : *spans) arrays.push_back({bytes.data(), bytes.size()});
  }
  definition_.run_loop(get_plugin_size(shape), arrays.data());
}

void PluginOperation::add_passes(portable::PassList& passes) const {
  std::vector<ArrayMemory> arrays;
  size_t output_count = 0;
  for (const plugin::internal::ArraySignature& array : get_signature().arrays) {
    const portable::ArrayHandle handle =
        array.is_output ? passes.get_output(output_count++) : passes.get_input(arrays.size());
    arrays.push_back({handle.data, handle.byte_count});
  }
  PassListAdapter adapter(passes);
  definition_.add_passes(adapter, get_plugin_size(passes.get_shape()), arrays.data());
}

void PluginOperation::register_methods(BackendRegistry& registry) {
  for (const BackendDescriptor& backend : registry.get_backends()) {
    MethodTable table(backend.name, {}, {});
    if (&backend == &registry.get_host_backend()) add_host_methods(table);
    if (backend.dialect) add_gpu_method(table, *backend.dialect);
    for (MethodDescriptor& method : table.take_methods()) registry.add_method(backend.name, std::move(method));
  }
}

void PluginOperation::add_host_methods(MethodTable& table) {
  table.add(*this, "loop", MethodRole::baseline, "The plugin's plain C++ loop.",
            cpu::Kernel([this](const cpu::Call& call) { run_loop(call.shape, call.operands); }));
  portable::add_host_method(
      table, kernel_, cpu::Kernel([this, runner = portable::HostPassRunner(kernel_)](const cpu::Call& call) mutable {
        if (has_code()) return runner.run_passes(call.shape, call.operands);
        // Only a replay's Live view gets here, and it uses the output but not the time.
        verifier_.copy_expected_outputs(call.shape, call.operands);
      }));
}

void PluginOperation::add_gpu_method(MethodTable& table, Dialect dialect) {
  MethodDescriptor& method = portable::add_gpu_method(table, kernel_, dialect);
  if (has_code()) return;
  method.generate_source = [this, id = method.id](ElementType type) { return get_generated_source(id, type); };
  method.record_launches = [id = method.id](const Shape& shape, const std::function<bool()>& is_cancelled) {
    return query_launches(shape, id, is_cancelled);
  };
}

const std::string& PluginOperation::get_generated_source(const std::string& method_id, ElementType type) {
  const auto [entry, is_new] = generated_sources_.try_emplace({method_id, type});
  try {
    if (is_new) entry->second = query_generated_source({this, type}, method_id);
  } catch (const MethodError& error) {
    entry->second = fmt::format("// No source was generated: {}", error.what());
  }
  return entry->second;
}

}  // namespace gpuworth
