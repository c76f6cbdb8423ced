#include "backends/runtime/storage.h"

#include <algorithm>

#include "backends/gpu/staging_ring.h"
#include "core/base/error.h"
#include "gpuworth/arrays.h"

namespace gpuworth::portable::detail {
namespace {

class HostBuffer final : public gpu::Buffer {
 public:
  explicit HostBuffer(std::byte* bytes) : Buffer(gpu::Memory::pageable), bytes_(bytes) {}
  [[nodiscard]] std::byte* get_host_address() const override { return bytes_; }

 private:
  std::byte* bytes_;
};

/// No API has empty buffers, and a stray subscript is sent to element 0.
gpuworth::Range get_buffer_range(size_t byte_count) {
  return gpu::widen_to_bindable({0, std::max<size_t>(byte_count, 1)});
}

/// Below `min_staged_bytes`, a plain copy is as fast and needs no pinned memory.
bool should_stage(const gpu::GpuDevice& device, size_t byte_count) {
  constexpr size_t min_staged_bytes = 4 * mebibyte;
  return byte_count >= min_staged_bytes && !device.shares_host_memory() &&
         std::ranges::contains(device.get_transfer_modes(), Transfer::staged);
}

}  // namespace

Storage::Storage(size_t byte_count, const void* initial) : owned_(byte_count), host_(owned_) {
  if (initial != nullptr) std::copy_n(static_cast<const std::byte*>(initial), owned_.size(), owned_.data());
}

Storage::Storage(const Argument& borrowed) : host_(static_cast<std::byte*>(borrowed.data), borrowed.get_byte_count()) {}

Storage::~Storage() {
  if (drivers_are_closing()) std::ignore = buffer_.release();
  leave_device();
}

void Storage::leave_device() {
  if (buffer_) device_thread_->perform([&](gpu::GpuDevice& device) { drop_buffer(device); });
}

void Storage::drop_buffer(gpu::GpuDevice& device) {
  device.release_bound_buffers();
  buffer_.reset();
  is_on_device_ = false;
}

void Storage::recycle_buffer(gpu::GpuDevice& device) {
  // Allocating device memory takes about as long as filling it. The host's memory is not ours to keep.
  if (buffer_ && !device.shares_host_memory())
    device.recycle_buffer(std::move(buffer_), get_buffer_range(host_.size()).size);
  drop_buffer(device);
}

size_t Storage::bring_home() {
  size_t bytes = 0;
  if (!is_on_host_) device_thread_->perform([&](gpu::GpuDevice& device) { bytes = download(device); });
  return bytes;
}

size_t Storage::move_to(DeviceThread* device_thread) {
  if (device_thread == device_thread_) return 0;
  const size_t bytes = bring_home();
  leave_device();
  device_thread_ = device_thread;
  return bytes;
}

gpu::Binding Storage::binding(gpu::GpuDevice& device) {
  const gpuworth::Range whole = get_buffer_range(host_.size());
  if (whole.size > device.get_max_binding_bytes()) {
    throw MethodError(Status::unsupported, "needs {} in one binding, and this device allows {}",
                      format_bytes(whole.size), format_bytes(device.get_max_binding_bytes()));
  }
  if (!buffer_) buffer_ = device.acquire_buffer(whole.size);
  return {buffer_.get(), whole};
}

size_t Storage::upload(gpu::GpuDevice& device) {
  if (is_on_device_ || host_.empty()) return 0;
  if (should_stage(device, host_.size())) {
    const gpu::StagedStep step{.uploads = {{host_.data(), buffer_.get(), {0, host_.size()}}}};
    device.get_staging_ring().run_steps({&step, 1});
  } else {
    HostBuffer from(host_.data());
    device.copy(gpu::QueueKind::compute, from, *buffer_, {0, host_.size()});
    device.wait_for_queue(gpu::QueueKind::compute);
  }
  is_on_device_ = true;
  return host_.size();
}

size_t Storage::download(gpu::GpuDevice& device) {
  if (is_on_host_) return 0;
  if (should_stage(device, host_.size())) {
    const gpu::StagedStep step{.downloads = {{host_.data(), buffer_.get(), {0, host_.size()}}}};
    device.get_staging_ring().run_steps({&step, 1});
  } else {
    HostBuffer to(host_.data());
    device.copy(gpu::QueueKind::compute, *buffer_, to, {0, host_.size()});
    device.wait_for_queue(gpu::QueueKind::compute);
  }
  is_on_host_ = true;
  return host_.size();
}

void Storage::changed_on_device() {
  is_on_device_ = true;
  is_on_host_ = host_.empty();
}

std::shared_ptr<Storage> make_storage(size_t size, size_t element_size, const void* initial) {
  if (size > max_operand_size)
    throw Error(fmt::format("a DeviceArray has at most {} elements", format_count(max_operand_size)));
  return std::make_shared<Storage>(size * element_size, initial);
}

void read_storage(Storage& storage, void* into) {
  const std::scoped_lock lock(storage.mutex);
  try {
    storage.bring_home();
  } catch (const MethodError& error) {
    throw Error(error.what());
  }
  std::ranges::copy(storage.host(), static_cast<std::byte*>(into));
}

}  // namespace gpuworth::portable::detail
