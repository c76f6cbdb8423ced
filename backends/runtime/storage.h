#pragma once

#include "backends/runtime/device_thread.h"
#include "gpuworth/call.h"

namespace gpuworth::portable {

/// An array that is in the host's memory, on one device, or alike in both.
class detail::Storage {
 public:
  /// Its own memory: a copy of `initial`, or zeros.
  Storage(size_t byte_count, const void* initial);
  /// The caller's memory.
  explicit Storage(const Argument& borrowed);
  Storage(const Storage&) = delete;
  Storage& operator=(const Storage&) = delete;
  ~Storage();

  [[nodiscard]] std::span<std::byte> host() const { return host_; }

  /// Returns the bytes that it had to download.
  size_t bring_home();
  /// Leaves any other device. Returns the bytes that it had to download.
  size_t move_to(DeviceThread* device_thread);
  void changed_on_host() { is_on_device_ = false; }

  // These are for the thread of the device_thread that it has moved to.

  /// Allocates if need be, but uploads nothing.
  gpu::Binding binding(gpu::GpuDevice& device);
  /// These wait, and return the bytes that had to travel.
  size_t upload(gpu::GpuDevice& device);
  size_t download(gpu::GpuDevice& device);
  void changed_on_device();
  void drop_buffer(gpu::GpuDevice& device);
  /// As `drop_buffer`, but the next call with an array of this size need not allocate.
  void recycle_buffer(gpu::GpuDevice& device);

  std::mutex mutex;  ///< Held for the whole of a call that uses the array.

 private:
  void leave_device();

  std::vector<std::byte> owned_;
  std::span<std::byte> host_;
  DeviceThread* device_thread_ = nullptr;
  std::unique_ptr<gpu::Buffer> buffer_;
  bool is_on_host_ = true;
  bool is_on_device_ = false;
};

}  // namespace gpuworth::portable
