#include "backends/gpu/gpu_device.h"

#include <algorithm>

#include "backends/gpu/gpu_run.h"
#include "backends/gpu/staging_ring.h"
#include "backends/gpu/user_kernel_binder.h"
#include "core/base/embedded.h"
#include "core/base/error.h"
#include "core/base/system.h"
#include "core/measurement/run_timer.h"

namespace gpuworth::gpu {
namespace {

constexpr size_t max_cached_program_count = 64;
constexpr size_t min_glsl_output_binding = 2;
constexpr size_t cache_flush_bytes = 256 * mebibyte;
constexpr size_t max_recycled_bytes = 1024 * mebibyte;

}  // namespace

Arguments make_arguments(const Partition& partition, const Buffers& buffers) {
  Arguments arguments{{}, partition.shape.operation->get_scalars(partition)};
  for (size_t index = 0; index < buffers.inputs.size(); ++index)
    arguments.buffers.push_back({buffers.inputs[index].get(), partition.byte_ranges.inputs[index]});
  const size_t first_output_binding = std::max(min_glsl_output_binding, buffers.inputs.size());
  for (size_t index = 0; index < buffers.outputs.size(); ++index) {
    arguments.buffers.push_back({buffers.outputs[index].get(), partition.byte_ranges.outputs[index],
                                 static_cast<unsigned>(first_output_binding + index)});
  }
  return arguments;
}

Binder make_shader_binder(const ShapePlanner& plan) {
  return [plan](GpuDevice& device, const Partition& partition, const Buffers& buffers) {
    const Shape& shape = partition.shape;
    const Arguments arguments = make_arguments(partition, buffers);
    GroupLimits limits = device.get_group_limits();
    LaunchConfig config = plan(shape, limits);
    auto program = device.compile_shader(config, shape.type, arguments.scalars);
    // A kernel's own limit, known only now, can be below the device's.
    limits.max_threads = program->get_max_group_size();
    if (limits.max_threads < config.geometry.group_size) {
      config = plan(shape, limits);
      program = device.compile_shader(config, shape.type, arguments.scalars);
    }
    return Launch{device.bind_shader(*program, arguments, config, shape.k),
                  [name = format_variant_name(config)] { return name; }};
  };
}

std::unique_ptr<Run> GpuDevice::prepare(const MethodDescriptor& method, const Shape& shape, RunConfig config) {
  if (!std::ranges::contains(get_transfer_modes(), config.transfer)) {
    throw MethodError(Status::unsupported, "no {} transfers: {}", name_of(config.transfer),
                      get_unsupported_reason(config.transfer));
  }
  require_capacity(shape, config.transfer);
  const Binder bind = method.user_source ? make_user_kernel_binder(*method.user_source, method.user_source_map)
                                         : std::any_cast<Binder>(method.kernel);
  return std::make_unique<GpuRun>(*this, bind, shape, config);
}

void GpuDevice::require_capacity(const Shape& shape, Transfer transfer) const {
  const auto require = [](size_t needed_bytes, size_t capacity, std::string_view memory_kind) {
    if (needed_bytes <= capacity) return;
    throw MethodError(Status::unsupported, "needs {} of {}, and can have {}", format_bytes(needed_bytes), memory_kind,
                      format_bytes(capacity));
  };
  const size_t bytes = count_total_bytes(shape);
  const bool copies = transfer != Transfer::mapped || !shares_host_memory();
  if (copies && get_free_memory() > 0) require(bytes, get_free_memory(), "device memory");
  const size_t host_capacity = system::available_memory();
  require(copies && shares_host_memory() ? 2 * bytes : bytes, host_capacity, "host memory");
  // Pinned pages cannot be swapped out or moved, so taking most of them starves the system. Where memory is shared,
  // they are the device's memory, and are already counted.
  if (!uses_pageable_memory(transfer) && !shares_host_memory()) require(bytes, host_capacity / 2, "pinned memory");
}

TuningCache& GpuDevice::get_tuning_cache() {
  return tuning_cache_ ? *tuning_cache_ : tuning_cache_.emplace(open_tuning_cache(get_info()));
}

StagingRing& GpuDevice::get_staging_ring() {
  if (!staging_ring_) staging_ring_ = std::make_shared<StagingRing>(*this, std::numeric_limits<size_t>::max());
  return *staging_ring_;
}

std::unique_ptr<Buffer> GpuDevice::acquire_buffer(size_t bytes) {
  if (auto recycled = recycled_buffers_.extract(bytes)) return std::move(recycled.mapped());
  recycled_buffers_.clear();
  return allocate(Memory::device, bytes);
}

void GpuDevice::recycle_buffer(std::unique_ptr<Buffer> buffer, size_t bytes) {
  size_t total_bytes = bytes;
  for (const auto& recycled : recycled_buffers_) total_bytes += recycled.first;
  if (total_bytes <= max_recycled_bytes) recycled_buffers_.emplace(bytes, std::move(buffer));
}

std::shared_ptr<Program> GpuDevice::compile(const KernelSource& source) {
  const auto cached = std::ranges::find_if(programs_, [&](const auto& entry) { return entry.first == source; });
  if (cached != programs_.end()) {
    programs_.splice(programs_.begin(), programs_, cached);
  } else {
    programs_.emplace_front(source, build_program(source));
    ++compilation_count_;
    if (programs_.size() > max_cached_program_count) programs_.pop_back();
  }
  return programs_.front().second;
}

std::shared_ptr<Program> GpuDevice::compile_shader(const LaunchConfig& config, ElementType type,
                                                   const std::vector<Scalar>& scalars) {
  const std::string path = get_dialect() == Dialect::glsl ? fmt::format("shaders/gl/{}.comp", config.kernel_name)
                                                          : fmt::format("shaders/opencl/{}.cl", config.kernel_name);
  return compile(
      {config.kernel_name, std::string(embedded_file(path)), generate_preamble(get_dialect(), config, type, scalars)});
}

Milliseconds GpuDevice::measure_time(const std::function<void()>& enqueue) {
  std::optional<Milliseconds> device_time;
  const Milliseconds host_time = time_of([&] { device_time = time_on_device(enqueue); });
  return validate_device_time(get_info().kind, device_time, host_time).value_or(host_time);
}

void GpuDevice::flush_caches() {
  if (get_info().kind == DeviceKind::cpu) return;  // Its caches are the host's.
  const size_t bytes = std::min(cache_flush_bytes, get_max_binding_bytes());
  if (!cache_flush_buffer_) {
    cache_flush_buffer_ = allocate(Memory::device, bytes);
    fill(*cache_flush_buffer_, bytes, std::byte{1});
  }
  enqueue_cache_flush(*cache_flush_buffer_, bytes);
  wait_for_queue(QueueKind::compute);
}

void GpuDevice::enqueue_cache_flush(Buffer& on_device, size_t bytes) {
  const size_t word_count = bytes / 16;
  const LaunchConfig config = plan_thread_per_item("flush_cache", word_count, get_group_limits());
  const Arguments arguments{{{&on_device, {0, bytes}}}, {{"count", static_cast<uint32_t>(word_count)}}};
  compile_shader(config, ElementType::u32, arguments.scalars)->bind(arguments, config.geometry)();
}

}  // namespace gpuworth::gpu
