#include "backends/portable/portable_methods.h"

#include <algorithm>
#include <deque>

#include "backends/gpu/compiled_plan.h"
#include "core/base/host_memory.h"
#include "core/operations/problem_shape.h"

namespace gpuworth::portable {
namespace {

constexpr gpu::GroupLimits host_group_limits{DeviceKind::cpu, 1024, 48 * kibibyte};
/// The Source view shows what a discrete card compiles.
constexpr gpu::GroupLimits displayed_group_limits{DeviceKind::gpu, 1024, 48 * kibibyte};

/// `get_data` has the `ArrayHandle::data` of each input, and then of each output.
PerArray<ArrayHandle> make_array_handles(const Shape& shape, const std::function<void*(size_t index)>& get_data) {
  const ArrayDescriptors arrays = describe_arrays(shape);
  PerArray<ArrayHandle> handles;
  size_t index = 0;
  for (const ArrayDescriptor& array : arrays.inputs)
    handles.inputs.push_back({get_data(index++), array.get_byte_count()});
  for (const ArrayDescriptor& array : arrays.outputs)
    handles.outputs.push_back({get_data(index++), array.get_byte_count()});
  return handles;
}

/// A method's passes, compiled for one device and bound to one partition.
class BoundPasses {
 public:
  BoundPasses(const PortableKernel& kernel, gpu::GpuDevice& device, const Partition& partition,
              const gpu::Buffers& buffers, const gpu::GroupLimits& limits)
      : device_(device) {
    for (const gpu::Binding& binding : gpu::make_arguments(partition, buffers).buffers)
      bindings_.push_back({binding.buffer, binding.range});
    PassList passes(partition.shape, limits,
                    make_array_handles(partition.shape, [&](size_t index) { return &bindings_[index]; }),
                    [&](size_t byte_count) { return &allocate_scratch(byte_count); });
    kernel.add_passes(passes);
    for (const Call& call : passes.get_calls()) bind_call(call);
  }

  void enqueue() const {
    for (const auto& enqueue_pass : launches_) {
      // Before the first pass too, which overwrites what the last pass of the previous run used.
      if (launches_.size() > 1) device_.order_kernels();
      enqueue_pass();
    }
  }

 private:
  gpu::Binding& allocate_scratch(size_t byte_count) {
    scratch_buffers_.push_back(
        device_.allocate(gpu::Memory::device, gpu::round_up_to_vectors(std::max<size_t>(byte_count, 1))));
    return bindings_.emplace_back(gpu::Binding{scratch_buffers_.back().get(), {0, byte_count}});
  }

  void bind_call(Call call) {
    call.omits_gpu_bounds_checks = !device_.runs_kernels();
    const Plan plan(call);
    std::vector<gpu::Binding> call_bindings;
    for (const Argument& argument : call.arguments) {
      if (argument.role != Role::scalar) call_bindings.push_back(*static_cast<const gpu::Binding*>(argument.data));
    }
    // Nothing reads this word: an out-of-range subscript accesses element 0, and verification judges the result.
    if (plan.checks_subscripts()) call_bindings.push_back(allocate_scratch(sizeof(uint32_t)));
    launches_.push_back(CompiledPlan(device_, plan).bind(std::move(call_bindings)));
  }

  gpu::GpuDevice& device_;
  std::vector<std::unique_ptr<gpu::Buffer>> scratch_buffers_;
  std::deque<gpu::Binding> bindings_;  ///< What `ArrayHandle::data` points to.
  std::vector<std::function<void()>> launches_;
};

std::string generate_pass_sources(const PortableKernel& kernel, Dialect dialect, ElementType type) {
  Shape shape = make_shape(*kernel.operation, kernel.operation->default_size);
  shape.type = type;
  const auto get_no_data = [](size_t) -> void* { return nullptr; };
  PassList passes(shape, displayed_group_limits, make_array_handles(shape, get_no_data), get_no_data);
  kernel.add_passes(passes);
  std::string text;
  for (const Call& call : passes.get_calls()) {
    const std::string pass_text = translate(Plan(call), {dialect}).source.text;
    if (!text.contains(pass_text)) text += (text.empty() ? "" : "\n") + pass_text;
  }
  return text;
}

std::string get_source_stem(const PortableKernel& kernel) {
  return fmt::format("{}_{}", kernel.operation->name, kernel.name);
}

MethodDescriptor& add_portable_method(MethodTable& table, const PortableKernel& kernel,
                                      std::string_view default_description, std::any backend_kernel) {
  MethodDescriptor& method =
      table.add(*kernel.operation, kernel.name, kernel.role,
                kernel.description.empty() ? default_description : kernel.description, std::move(backend_kernel));
  method.source_path =
      kernel.source_path.empty() ? fmt::format("backends/portable/{}.h", get_source_stem(kernel)) : kernel.source_path;
  return method;
}

}  // namespace

class HostPassRunner::BoundPasses {
 public:
  BoundPasses(const PortableKernel& kernel, const Shape& shape, const Operands& operands)
      : arrays_(operands.get_all()),
        passes_(shape, host_group_limits,
                make_array_handles(shape, [&](size_t index) { return arrays_.at(index).data(); }),
                [this](size_t byte_count) { return scratch_arrays_.emplace_back(byte_count).bytes().data(); }) {
    kernel.add_passes(passes_);
    for (const Call& call : passes_.get_calls()) plans_.emplace_back(call);
  }

  [[nodiscard]] bool is_bound_to(const Shape& shape, const Operands& operands) const {
    constexpr auto get_address = [](std::span<std::byte> bytes) { return bytes.data(); };
    return shape == passes_.get_shape() &&
           std::ranges::equal(arrays_, operands.get_all(), {}, get_address, get_address);
  }
  [[nodiscard]] const std::deque<Plan>& get_plans() const { return plans_; }

 private:
  std::vector<std::span<std::byte>> arrays_;
  std::vector<HostMemory> scratch_arrays_;
  PassList passes_;
  std::deque<Plan> plans_;
};

void HostPassRunner::run_passes(const Shape& shape, const Operands& operands) {
  auto bound =
      std::ranges::find_if(bindings_, [&](const auto& passes) { return passes->is_bound_to(shape, operands); });
  if (bound == bindings_.end())
    bound = bindings_.insert(bound, std::make_shared<const BoundPasses>(*kernel_, shape, operands));
  std::ranges::for_each((*bound)->get_plans(), run_on_threads);
}

MethodDescriptor& add_host_method(MethodTable& table, const PortableKernel& kernel, std::any backend_kernel) {
  return add_portable_method(table, kernel, "Written once, as a C++ lambda, which every core calls with plain numbers.",
                             std::move(backend_kernel));
}

MethodDescriptor& add_gpu_method(MethodTable& table, const PortableKernel& kernel, Dialect dialect) {
  const gpu::Binder bind = [&kernel](gpu::GpuDevice& device, const Partition& partition, const gpu::Buffers& buffers) {
    gpu::GroupLimits limits = device.get_group_limits();
    std::shared_ptr<const BoundPasses> passes;
    try {
      passes = std::make_shared<const BoundPasses>(kernel, device, partition, buffers, limits);
    } catch (const GroupSizeError& error) {  // A kernel's own limit is known only once it is compiled.
      limits.max_threads = error.get_max_size();
      passes = std::make_shared<const BoundPasses>(kernel, device, partition, buffers, limits);
    }
    return gpu::Launch{[passes] { passes->enqueue(); }, [&kernel] { return get_source_stem(kernel); }};
  };
  MethodDescriptor& method = add_portable_method(
      table, kernel, "Written once, as a C++ lambda, and translated for this device at run time.", bind);
  method.generate_source = [&kernel, dialect](ElementType type) {
    return generate_pass_sources(kernel, dialect, type);
  };
  return method;
}

}  // namespace gpuworth::portable
